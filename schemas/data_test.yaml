$defs:
  base:
    $ref: action#base
    required: [test_type]
    properties:
      test_type: {type: string, x-text: setting, description: The type of test.}
      target:
        $ref: common#view
        description: The private table that holds the test's rows, by default `tmp_test_<name>`.
      on_violation:
        enum: [fail, warn, drop]
        default: fail
        description: Whether a bad row fails the update, or is only counted.
      test_id: {$ref: common#text, minLength: 1, description: The name under which results are reported.}
  of_source:
    $ref: data_test#base
    required: [source]
    properties:
      source:
        $ref: common#some_names
        maxItems: 1
        description: The view or table to test.
        x-advice: This test reads one source.
  allow_nulls: {type: boolean, default: false}
  expectations:
    type: array
    description: Conditions that each row must meet.
    items:
      type: object
      required: [name, expression]
      properties:
        name: {$ref: common#text, minLength: 1, description: The name in the pipeline's metrics.}
        description: {$ref: common#text}
        expression: {$ref: common#sql, description: The SQL condition that a good row meets.}
        on_violation: {enum: [fail, warn, drop], description: By default that of the test.}
