# Settings for the pipelines in the bundle.
project_defaults:
  serverless: true
  catalog: ${catalog}
  schema: ${bronze}
---
pipeline: silver
schema: ${silver}
---
pipeline: gold
schema: ${gold}
