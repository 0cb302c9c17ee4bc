description: Two tables have the same columns, of the same types.
$ref: data_test#of_source
required: [reference]
properties:
  reference: {$ref: common#name, description: The table that has the right columns.}
