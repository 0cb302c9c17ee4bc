project_defaults:
  serverless: true
  catalog: ${catalog}
  tags:
    environment: ${logical_env}
---
pipeline: retail_bronze
schema: ${bronze}
---
pipeline: retail_silver
schema: ${silver}
---
pipeline: retail_gold
schema: ${gold}
