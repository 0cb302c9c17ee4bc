name: table
description: What every streaming table has.
defaults:
  write_actions:
    streaming_table:
      catalog: ${catalog}
      table_properties:
        delta.autoOptimize.optimizeWrite: true
