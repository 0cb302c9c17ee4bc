$defs:
  name: {type: string, minLength: 1}
  text: {type: string, x-text: free}
  flag: {type: boolean}
  file: {type: string, minLength: 1, x-text: setting}
  sql: {type: string, pattern: '\S', x-text: sql, x-advice: It may not be empty.}
  query: {$ref: common#sql, x-secret: true}
  connection: {type: string, x-secret: true}
  names: {type: array, items: {$ref: common#name}}
  some_names: {$ref: common#names, minItems: 1}
  texts: {type: array, items: {$ref: common#text}}
  text_map: {type: object, additionalProperties: {$ref: common#text}}
  options:
    type: object
    x-secret: true
    additionalProperties: {$ref: common#text}
  parameters:
    type: object
    description: Values for the function, with the types that YAML gives them.
    x-secret: true
    default: {}
    additionalProperties: {x-typed: true, x-null: null}
  file_name:
    type: string
    x-text: setting
    pattern: '^[^./\\<>:"|?*\x00-\x20\x7f][^/\\<>:"|?*\x00-\x1f\x7f]*$'
    maxLength: 200
    x-advice: 'It names a file, so it may not start with a dot or hold / \ < > : " | ? *.'
  view:
    type: string
    pattern: '^(\w|\$\{[^{}]+\})+$'
    description: The name of the view that the action produces.
    x-advice: A view's name holds only letters, digits and underscores.
  python_name:
    type: string
    x-text: setting
    pattern: '^[^\W\d]\w*$'
    x-advice: Give the name of a Python function or class.
  read_mode:
    enum: [stream, batch]
    description: Whether to read a stream or a batch.
  metadata:
    type: [array, boolean]
    items: {$ref: common#name}
    description: Operational metadata columns to add, or `false` for none.
  declared_parameters:
    type: array
    default: []
    description: The parameters that a use may set.
    items:
      type: object
      required: [name]
      properties:
        name: {$ref: common#name}
        type: {type: string, description: A note for readers. It is not enforced.}
        required: {type: boolean, default: false}
        default: {description: The value where a use sets none.}
        description: {$ref: common#text}
