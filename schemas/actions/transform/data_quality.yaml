description: Applies expectations, to a stream by default.
$ref: action#single_transform
required: [expectations_file]
properties:
  expectations_file: {$ref: common#file, description: A YAML or JSON file of expectations.}
  mode:
    enum: [dqe, quarantine]
    default: dqe
    description: Whether each expectation's own action applies, or bad rows are kept for repair.
  quarantine:
    type: object
    description: 'Where `mode: quarantine` keeps bad rows.'
    required: [dlq_table, source_table]
    properties:
      dlq_table: {$ref: common#name, description: The dead-letter table. Fixes pass through `<dlq_table>_outbox`.}
      source_table: {$ref: common#name, description: 'What marks this action''s rows there, usually the table that it feeds.'}
