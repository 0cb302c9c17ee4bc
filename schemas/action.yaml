$defs:
  base:
    type: object
    required: [name, type]
    properties:
      name: {$ref: common#name, description: The action's name. That of a write also names its flow.}
      type: {enum: [load, transform, write, test], description: The family of the action.}
      description: {$ref: common#text, description: What the action is for.}
      depends_on:
        $ref: common#names
        description: Tables that the action reads besides those that lhp finds.
      operational_metadata: {$ref: common#metadata}
      readMode: {$ref: common#read_mode}
  load:
    $ref: action#base
    required: [source, target]
    properties:
      target: {$ref: common#view}
      source:
        type: object
        description: What to read.
        properties:
          type: {type: string, x-text: setting, description: The type of load.}
          readMode: {$ref: common#read_mode}
  transform:
    $ref: action#base
    required: [transform_type, target]
    properties:
      transform_type: {type: string, x-text: setting, description: The type of transform.}
      target: {$ref: common#view}
      source: {$ref: common#some_names, description: The views or tables to read.}
  single_transform:
    $ref: action#transform
    required: [source]
    properties:
      source:
        maxItems: 1
        description: The view or table to read.
        x-advice: This transform reads one source.
  write:
    $ref: action#base
    required: [write_target]
    properties:
      source: {$ref: common#names, description: The views or tables to read.}
      write_target:
        type: object
        description: What to write.
        properties:
          type: {type: string, x-text: setting, description: The type of target.}
          comment: {$ref: common#text, x-null: '', description: The target's comment. An empty one leaves none.}
          description: {$ref: common#text, description: A note for readers of the YAML.}
  flow_name:
    $ref: common#name
    description: The flow's name, which keys its checkpoint. Set it to rename the action safely.
  flow_spark_conf:
    $ref: common#options
    description: Spark settings for the flow. A CDC flow takes none.
  sink:
    $ref: action#write
    required: [source]
    properties:
      source: {minItems: 1}
      flow_name: {$ref: action#flow_name}
      flow_spark_conf: {$ref: action#flow_spark_conf}
      write_target:
        required: [sink_name]
        properties:
          sink_type: {type: string, x-text: setting, description: The type of sink.}
          sink_name: {$ref: common#name, description: The sink's name. It also names its flows.}
          output_mode:
            enum: [append, update]
            default: append
            description: '`update` sends each row that changes, as of an aggregate. A Delta sink only appends.'
  table_name:
    required: [table]
    properties:
      catalog: {$ref: common#name, description: The table's catalog.}
      schema: {$ref: common#name, description: The table's schema.}
      database: {$ref: common#name, description: 'The older way to give both, as `catalog.schema`.'}
      table: {$ref: common#name, description: 'The table''s name, alone or with all three parts.'}
  table:
    $ref: action#table_name
    x-exclusive:
      - [partition_columns, cluster_columns]
      - [partition_columns, cluster_by_auto]
      - [tags, tags_file]
      - [table_schema, override_schema]
    properties:
      table_properties: {$ref: common#text_map, description: Delta table properties.}
      spark_conf: {$ref: common#options, description: Spark settings for the table's queries.}
      table_schema:
        type: string
        x-text: sql
        description: The columns as DDL, or the path of a schema file.
      override_schema:
        type: string
        x-text: sql
        description: Like `table_schema`, for only the columns whose inferred type should change.
      expectations_file:
        $ref: common#file
        description: Expectations on the table itself, which hold for all that is written to it.
      row_filter: {$ref: common#sql, description: A `ROW FILTER` clause.}
      partition_columns: {$ref: common#names, description: Columns to partition by.}
      cluster_columns: {$ref: common#names, description: Columns for liquid clustering.}
      cluster_by_auto: {type: boolean, description: Let Databricks choose the clustering.}
      path: {type: string, description: Where the table is stored.}
      private: {type: boolean, description: Keep the table inside its pipeline.}
      temporary: {type: boolean, description: The older name of `private`.}
      tags: {$ref: tags#tags}
      tags_file: {$ref: tags#tags_file}
