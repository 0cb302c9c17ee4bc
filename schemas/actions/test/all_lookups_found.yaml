description: Every row has a match in a lookup table.
$ref: data_test#of_source
required: [lookup_table, lookup_columns, lookup_result_columns]
properties:
  lookup_table: {$ref: common#name, description: The table in which keys are looked up.}
  lookup_columns: {$ref: common#some_names, description: The columns of the key in the source.}
  lookup_result_columns: {$ref: common#some_names, description: The columns that they match in `lookup_table`.}
  allow_nulls: {$ref: data_test#allow_nulls, description: Whether a key that holds a NULL passes.}
