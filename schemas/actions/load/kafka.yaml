description: Reads Kafka topics as a stream.
$ref: action#load
properties:
  readMode: {enum: [stream]}
  source:
    required: [bootstrap_servers]
    x-one-of: [[subscribe, subscribePattern, assign]]
    properties:
      readMode: {enum: [stream]}
      bootstrap_servers: {$ref: common#connection, description: 'The brokers, as `host:port`.'}
      subscribe: {$ref: common#connection, description: 'Topics, separated by commas.'}
      subscribePattern: {$ref: common#text, description: A regular expression for topics.}
      assign: {$ref: common#text, description: 'Partitions, as JSON.'}
      options: {$ref: common#options, description: More reader options.}
