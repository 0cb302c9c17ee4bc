description: Reads a table, as a batch by default.
$ref: action#load
properties:
  source:
    $ref: action#table_name
    properties:
      options: {$ref: common#options, description: 'Reader options, such as `readChangeFeed`.'}
      where_clause: {type: array, items: {$ref: common#query}, description: Conditions that a row must meet.}
      select_columns: {$ref: common#texts, description: The columns to keep.}
