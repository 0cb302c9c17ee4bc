description: No two rows have the same key.
$ref: data_test#of_source
required: [columns]
properties:
  columns: {$ref: common#some_names, description: The columns of the key.}
  filter: {type: string, x-text: sql, description: A SQL condition that selects the rows to test.}
  allow_nulls: {$ref: data_test#allow_nulls, description: Whether a key that holds a NULL may repeat.}
