description: Stores a result in a table that only its pipeline sees.
$ref: action#transform
required: [source]
x-exclusive: [[sql, sql_path]]
properties:
  sql: {$ref: common#query, description: A query. Without one the source is copied.}
  sql_path: {$ref: common#file, description: A file that holds the query.}
