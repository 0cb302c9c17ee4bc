description: Every foreign key is in the table that it refers to.
$ref: data_test#of_source
required: [reference, source_columns, reference_columns]
properties:
  reference: {$ref: common#name, description: The table that is referred to.}
  source_columns: {$ref: common#some_names, description: The columns of the key in the source.}
  reference_columns: {$ref: common#some_names, description: The columns that they match in `reference`.}
  allow_nulls: {$ref: data_test#allow_nulls, description: Whether a key that holds a NULL passes.}
