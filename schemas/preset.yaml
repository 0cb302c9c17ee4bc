description: Default values for actions.
type: object
required: [name]
x-refuses:
  load_actions: &under It belongs under `defaults`.
  transform_actions: *under
  write_actions: *under
properties:
  name: {$ref: common#name, description: The name that flowgroups list under `presets`.}
  version: {type: string}
  description: {type: string}
  extends: {$ref: common#name, description: A preset whose values this one starts from.}
  defaults:
    type: object
    default: {}
    properties:
      operational_metadata: {$ref: common#metadata}
      load_actions:
        $ref: preset#by_type
        description: Values for `source`, by type of load.
      transform_actions:
        $ref: preset#by_type
        description: Values for the action, by type of transform.
      write_actions:
        $ref: preset#by_type
        description: Values for `write_target`, by type of target. `schema_suffix` is added to the schema.
      defaults:
        type: object
        description: Values for the flowgroup.
        properties:
          operational_metadata: {$ref: common#metadata}
$defs:
  by_type: {type: object, additionalProperties: {type: object}}
