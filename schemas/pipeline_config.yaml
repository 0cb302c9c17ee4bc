description: A document of config/pipeline_config.yaml.
$ref: pipeline_config#settings
properties:
  pipeline: {type: array, items: {$ref: common#file}, description: The pipelines that these settings are for.}
  project_defaults: {$ref: pipeline_config#settings, description: Settings for every pipeline.}
$defs:
  value: {x-typed: true}
  object: {type: object, additionalProperties: {$ref: pipeline_config#value}}
  objects: {type: array, items: {$ref: pipeline_config#object}}
  settings:
    type: object
    x-passes: true
    properties:
      catalog: {$ref: common#name, description: The default catalog.}
      schema: {$ref: common#name, description: The default schema.}
      packaging: {enum: [source, wheel], description: Whether the code is deployed as files or as a wheel.}
      serverless: {type: [boolean, string], description: True by default.}
      continuous: {type: [boolean, string]}
      photon: {type: [boolean, string]}
      development: {type: [boolean, string]}
      channel: {type: string, description: '`CURRENT`, the default, or `PREVIEW`.'}
      edition: {type: string, description: '`CORE`, `PRO`, or `ADVANCED`, the default.'}
      configuration: {$ref: common#text_map, description: Spark and pipeline settings.}
      tags: {type: object, additionalProperties: {$ref: common#text, x-null: ''}}
      clusters:
        type: array
        description: Used only where `serverless` is false.
        items:
          type: object
          properties:
            spark_conf: {$ref: common#text_map}
            custom_tags: {$ref: common#text_map}
            spark_env_vars: {$ref: common#text_map}
          additionalProperties: {$ref: pipeline_config#value}
      event_log:
        type: [object, boolean]
        properties:
          name: {$ref: common#name, description: The table's name.}
          catalog: {$ref: common#name, description: By default the pipeline's.}
          schema: {$ref: common#name, description: By default the pipeline's.}
        description: Replaces the project's event log. `false` turns it off.
      environment:
        type: object
        properties:
          dependencies: {$ref: common#texts}
          environment_version: {type: string}
        additionalProperties: {$ref: pipeline_config#value}
      notifications: {$ref: pipeline_config#objects}
      permissions: {$ref: pipeline_config#objects}
      libraries: {$ref: pipeline_config#objects, description: Added to the generated code.}
      run_as: {$ref: pipeline_config#object}
      lifecycle: {$ref: pipeline_config#object}
      restart_window: {$ref: pipeline_config#object}
      trigger: {$ref: pipeline_config#object}
      filters: {$ref: pipeline_config#object}
      parameters: {$ref: pipeline_config#value}
      allow_duplicate_names: {type: [boolean, string]}
      cascade_on_destroy: {type: [boolean, string]}
      budget_policy_id: {type: string}
      usage_policy_id: {type: string}
      name: {$ref: common#name, description: 'The name in the workspace, by default `<pipeline>_pipeline`. The key stays.'}
      storage: {type: string, description: Databricks refuses it beside `catalog`.}
      target: {type: string, description: Databricks refuses it beside `schema`.}
