description: Writes to Kafka or Azure Event Hubs. The source needs a `value` column.
$ref: action#sink
properties:
  write_target:
    required: [bootstrap_servers]
    properties:
      bootstrap_servers: {$ref: common#connection, description: 'The brokers, as `host:port`.'}
      topic: {$ref: common#connection, description: 'The topic, unless the source has a `topic` column.'}
      options: {$ref: common#options, description: More writer options.}
