description: Keeps the result of a batch query.
$ref: action#write
properties:
  write_target:
    $ref: action#table
    x-exclusive: [[sql, sql_path]]
    properties:
      sql: {$ref: common#query, description: 'The query, in place of `source`.'}
      sql_path: {$ref: common#file, description: A file that holds the query.}
      create_table: {type: boolean, description: Ignored. A materialized view is always created.}
      refresh_policy:
        enum: [auto, incremental, incremental_strict, full]
        description: Whether a refresh is incremental.
      refresh_schedule: {type: string, description: Ignored. The pipeline's job sets the schedule.}
