description: Runs a query over other views. Write `stream(view)` to read a stream.
$ref: action#transform
x-one-of: [[sql, sql_path]]
properties:
  sql: {$ref: common#query, description: The query.}
  sql_path: {$ref: common#file, description: A file that holds the query.}
