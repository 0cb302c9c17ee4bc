description: Reads a database over JDBC, as a batch.
$ref: action#load
properties:
  readMode: {enum: [batch]}
  source:
    required: [url]
    x-one-of: [[table, query]]
    properties:
      readMode: {enum: [batch]}
      url: {$ref: common#connection, x-text: free, description: The JDBC URL.}
      user: {$ref: common#connection, description: The user's name.}
      password: {$ref: common#connection, x-text: free, description: 'The password, best given as a secret.'}
      driver: {type: string, description: The driver's class.}
      table: {$ref: common#connection, description: The table to read.}
      query: {$ref: common#query, description: A query in the database's own SQL.}
      options: {$ref: common#options, description: 'More reader options, such as `fetchsize`.'}
