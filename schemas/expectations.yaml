description: A list of expectations.
type: array
items:
  type: object
  x-refuses: &slips {on_violation: In a file of expectations it is called `action`.}
  x-one-of: [[expression, constraint]]
  x-exclusive: [[action, failureAction, type]]
  properties:
    name: {$ref: common#text, description: The name in the pipeline's metrics.}
    message: {$ref: common#text, description: Another word for `name`.}
    description: {$ref: common#text}
    expression: {$ref: common#sql, description: The SQL condition that a good row meets.}
    constraint: {$ref: common#sql, description: Another word for `expression`.}
    action: {$ref: expectations#action}
    failureAction: {$ref: expectations#action}
    type: {enum: [expect, expect_or_drop, expect_or_fail]}
$defs:
  action: {enum: [warn, drop, fail], description: What happens to a bad row. `warn` by default.}
  rule:
    description: What a file gives under each condition, where conditions are its keys.
    type: object
    x-refuses: *slips
    properties:
      name: {$ref: common#text}
      description: {$ref: common#text}
      action: {$ref: expectations#action}
