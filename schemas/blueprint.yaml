description: Flowgroups that are made once for each instance.
type: object
required: [name, flowgroups]
properties:
  name: {$ref: common#name, description: The name that instances give in `use_blueprint`.}
  version: {type: string}
  description: {type: string}
  parameters: {$ref: common#declared_parameters}
  flowgroups:
    type: array
    minItems: 1
    items: {type: object}
    description: Flowgroups, in which `%{name}` stands for a parameter.
$defs:
  instance:
    description: One use of a blueprint.
    type: object
    required: [use_blueprint]
    properties:
      use_blueprint: {$ref: common#name, description: The blueprint's name.}
      description: {type: string}
      parameters: {type: object, default: {}, description: Values for the blueprint's parameters.}
