description: Runs a query.
$ref: action#load
properties:
  source:
    x-one-of: [[sql, sql_path]]
    properties:
      sql: {$ref: common#query, description: The query.}
      sql_path: {$ref: common#file, description: A file that holds the query.}
