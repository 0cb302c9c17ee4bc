description: Every row meets some conditions.
$ref: data_test#of_source
required: [expectations]
properties:
  expectations: {$ref: data_test#expectations, minItems: 1}
