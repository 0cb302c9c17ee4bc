name: silver
description: Clean tables, whose changes others can follow.
extends: table
defaults:
  write_actions:
    streaming_table:
      schema: ${silver}
      table_properties:
        quality: silver
        delta.enableChangeDataFeed: true
