description: A query returns no rows, or only rows that meet `expectations`.
$ref: data_test#base
x-one-of: [[sql, sql_path]]
properties:
  sql: {$ref: common#query, description: The query.}
  sql_path: {$ref: common#file, description: A file that holds the query.}
  source: {$ref: common#names, description: Views or tables that the test waits for.}
  expectations: {$ref: data_test#expectations}
