description: The project's settings, in lhp.yaml.
type: object
properties:
  name: {$ref: common#name, description: The project's name. Its job is `<name>_orchestration`.}
  version: {type: string}
  description: {type: string}
  author: {type: string}
  created_date: {type: string}
  project_id: {type: string, description: Accepted and not used.}
  required_lhp_version: {type: string, description: 'It names releases of Lakehouse Plumber, so it is not enforced.'}
  include: {$ref: common#names, description: Patterns under pipelines/ for the flowgroup files to read.}
  blueprint_include: {$ref: common#names, description: 'Patterns for blueprints, by default all of blueprints/.'}
  instance_include: {$ref: common#names, description: 'Patterns for instances of blueprints, by default all of pipelines/.'}
  job: {type: boolean, default: true, description: Whether `generate` writes a job.}
  apply_formatting: {type: boolean, default: true, description: Whether black formats your inline Python.}
  event_log:
    type: object
    description: Publishes the event log of each pipeline as a table.
    properties:
      enabled: {type: [boolean, string], default: true}
      catalog: {type: string}
      schema: {type: string}
      name_prefix: {type: string, default: ''}
      name_suffix: {type: string, default: ''}
  operational_metadata:
    type: object
    description: Columns that actions can add by name.
    properties:
      columns:
        type: object
        additionalProperties:
          type: [object, string]
          required: [expression]
          properties:
            expression: {$ref: common#name, description: 'A PySpark expression, with `F` and `df` in scope.'}
            description: {type: string}
            applies_to:
              type: array
              items: {enum: [view, streaming_table, materialized_view]}
              description: A column is added only if this lists `view`.
            additional_imports: {$ref: common#names, description: Import statements that it needs.}
            enabled: {type: boolean, description: Accepted and not used.}
      presets: {type: object, description: Accepted and not used.}
      defaults: {type: object, description: Accepted and not used.}
  sandbox:
    type: object
    description: The team's rules for `--sandbox`.
    properties:
      strategy: {enum: [table], description: Sandboxes rename tables.}
      table_pattern:
        type: string
        pattern: '^\w*(\{namespace\}\w*\{table\}|\{table\}\w*\{namespace\})\w*$'
        description: The name of a sandbox's table, by default `{namespace}_{table}`.
        x-advice: Use {namespace} and {table} once each, with only letters, digits and _ around them.
      allowed_envs: {$ref: common#some_names, description: The environments in which a sandbox may run.}
  wheel:
    type: object
    description: Settings for pipelines that are packaged as wheels.
    properties:
      artifact_volume: {type: string, description: The /Volumes/ path that wheels are uploaded to.}
  monitoring: {$ref: monitoring#settings}
  test_reporting: {$ref: reporting#settings}
  uc_tagging: {$ref: tags#settings}
$defs:
  event_log:
    type: object
    properties:
      enabled: {type: boolean}
      catalog: {$ref: common#name}
      schema: {$ref: common#name}
      name_prefix: {type: string}
      name_suffix: {type: string}
    if: {properties: {enabled: {const: true}}}
    then:
      required: [catalog, schema]
      properties: {catalog: {}, schema: {}}
