description: Actions with Jinja in their values.
type: object
required: [actions]
properties:
  name: {type: string, description: A name for readers. A flowgroup refers to the file's name.}
  version: {type: string}
  description: {type: string}
  presets: {$ref: common#names, default: [], description: Presets to apply before the flowgroup's.}
  parameters: {$ref: common#declared_parameters}
  actions: {type: array, description: The actions to add to a flowgroup.}
