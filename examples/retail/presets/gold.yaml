name: gold
description: Figures for reports.
defaults:
  write_actions:
    materialized_view:
      catalog: ${catalog}
      schema: ${gold}
      table_properties:
        quality: gold
