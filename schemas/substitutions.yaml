description: The tokens of one environment, in a block named after it.
type: object
properties:
  global: {type: object, description: Tokens that the environment's own block may override.}
  secrets:
    type: object
    properties:
      default_scope: {$ref: common#name, description: 'The scope of `${secret:key}`.'}
      scopes: {$ref: common#text_map, description: The real name of each scope.}
additionalProperties: {description: The tokens of the environment.}
