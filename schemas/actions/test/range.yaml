description: A column's values lie within bounds.
$ref: data_test#of_source
required: [column]
properties:
  column: {$ref: common#name, description: The column to test.}
  min_value: {$ref: common#text, minLength: 1, description: 'The least good value: a number, a text or a SQL function call.'}
  max_value: {$ref: common#text, minLength: 1, description: The greatest good value.}
  allow_nulls: {$ref: data_test#allow_nulls, description: Whether NULL passes.}
