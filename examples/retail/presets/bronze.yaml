name: bronze
description: Rows as they landed, with their file and time.
extends: table
defaults:
  operational_metadata: [_source_file, _loaded_at]
  write_actions:
    streaming_table:
      schema: ${bronze}
      table_properties:
        quality: bronze
