description: Two sources have the same number of rows.
$ref: data_test#base
required: [source]
properties:
  source:
    $ref: common#names
    minItems: 2
    maxItems: 2
    description: The two views or tables to compare.
    x-advice: This test compares two sources.
  tolerance: {type: integer, minimum: 0, default: 0, description: By how many rows they may differ.}
