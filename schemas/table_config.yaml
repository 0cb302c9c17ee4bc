description: Layers of tables, each filled from a source or by a logic file.
type: object
properties:
  systems:
    type: object
    description: Where source tables read from, by name.
    additionalProperties: {$ref: table_config#system}
  defaults:
    type: object
    description: Settings for every table.
    properties:
      schema_policy: {$ref: table_config#schema_policy}
      secret_scope:
        $ref: common#name
        description: 'The scope of a `{secret: name}` that is not written as `scope/key`. By default `lhp`.'
      system_columns: {$ref: common#names, description: Accepted and without effect.}
  notifications:
    type: object
    description: Who hears of a failed run.
    properties:
      email:
        type: object
        description: Mail, which Databricks sends itself.
        required: [to]
        properties:
          to: {$ref: common#some_names, description: The recipients.}
          'on': {enum: [failure], description: When to send it.}
          sender: {type: string, description: Accepted and without effect.}
          endpoint: {description: Accepted and without effect.}
additionalProperties: {$ref: table_config#layer}
$defs:
  layer:
    type: object
    required: [tables]
    properties:
      tables:
        type: object
        x-null: {}
        description: The layer's tables, by name.
        x-advice: Every top-level key but systems, defaults and notifications is a layer of tables.
        additionalProperties: {$ref: table_config#table}
  table:
    type: object
    x-null: {}
    required: [strategy]
    x-one-of: [[source, logic]]
    properties:
      source:
        type: object
        description: What to read from a system.
        required: [system, object]
        properties:
          system: {$ref: common#name, description: A name under `systems`.}
          object: {$ref: common#name, description: The table or entity in that system.}
      logic: {$ref: common#file, description: 'A .sql or .py file, relative to the config.'}
      strategy:
        enum: [replace, append, scd1, scd2]
        description: How each run's rows reach the table.
        x-advice: 'Choose from: replace, append, scd1, scd2.'
      business_key: {$ref: common#names, description: The columns that identify a row.}
      depends_on:
        type: [string, array]
        items: {$ref: common#name}
        pattern: '^[Aa][Uu][Tt][Oo]$'
        description: '`auto` to read the parents from the logic file, or a list of them. Left out, there are none.'
        x-advice: Write `auto`, or a list such as [silver.orders].
      merge:
        type: object
        description: How scd1 and scd2 apply rows.
        properties:
          sequence_by: {$ref: common#names, description: The columns that order the versions of a key.}
          delete_when: {$ref: common#sql, description: The condition that makes a row a delete.}
          delete_mode: {enum: [soft, hard, ignore], description: 'What a delete does, by default `soft`.'}
          ignore_columns: {$ref: common#names, description: The columns whose changes make no new version.}
          snapshot: {type: boolean, description: 'Each run''s rows are the whole state, so a missing key is a delete.'}
          snapshot_max_missing_ratio:
            type: [string, number]
            pattern: '^(0?\.\d+|0\.?|1(\.0*)?)$'
            description: The share of keys that a snapshot may lack.
            x-advice: Give a number from 0 to 1.
          snapshot_allow_empty: {type: boolean, description: Whether a snapshot may be empty.}
      schema_policy: {$ref: table_config#schema_policy}
      tags:
        type: array
        description: Labels for selecting tables.
        items:
          type: string
          pattern: '^[a-z0-9][a-z0-9_-]*$'
          x-advice: A tag holds lower-case letters, digits, - and _.
      table_schema: {$ref: common#name, description: 'The table''s schema, by default the layer''s name.'}
      unknown_member: {type: boolean, description: Add a placeholder row.}
      surrogate_key: {$ref: common#name, description: The name of a generated key column.}
  schema_policy:
    enum: [evolve, fail, ignore]
    description: 'What a change of columns does, by default `evolve`.'
  system:
    type: object
    x-null: {}
    required: [type]
    properties:
      type:
        enum: [csv, json, parquet, sqlserver, kusto, storage_stream, d365_export, synapse_link, custom]
        description: The kind of system. Its other keys go to the reader.
    additionalProperties: {description: 'A setting of the reader, or `{secret: name}`.'}
