description: Some columns are never NULL.
$ref: data_test#of_source
required: [required_columns]
properties:
  required_columns: {$ref: common#some_names, description: The columns that need a value.}
