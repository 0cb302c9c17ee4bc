description: Appends to a Delta table that the pipeline does not manage.
$ref: action#sink
properties:
  write_target:
    required: [options]
    properties:
      output_mode: {enum: [append]}
      options: {$ref: common#options, description: 'Writer options, with either `tableName` or `path`.'}
