description: Appends streams to a table, or applies changes to it.
$ref: action#write
properties:
  once: {type: boolean, description: 'Run the flow once, as a batch, such as for a backfill.'}
  flow_name: {$ref: action#flow_name}
  flow_spark_conf: {$ref: action#flow_spark_conf}
  write_target:
    $ref: action#table
    properties:
      mode:
        enum: [standard, cdc, snapshot_cdc, replace]
        default: standard
        description: How rows reach the table.
      create_table:
        type: boolean
        default: true
        description: Exactly one write of a table creates it.
      cdc_config:
        $ref: actions/write/streaming_table#history
        description: 'Settings for `mode: cdc`.'
        required: [sequence_by]
        x-exclusive:
          - [column_list, except_column_list]
          - [ignore_null_updates_column_list, ignore_null_updates_except_column_list]
        properties:
          sequence_by:
            $ref: common#some_names
            type: [string, array]
            minLength: 1
            description: 'The column, or the list of columns, that orders the events of one key.'
          scd_type: {enum: [1, 2], description: 'Type 1, the default, keeps the latest row. Type 2 keeps history.'}
          stored_as_scd_type: {description: It may only repeat `scd_type`.}
          system_sequence_by: {$ref: common#name, description: The column that says when an event was recorded.}
          ignore_null_updates: {type: boolean, description: A null in an update keeps the old value.}
          ignore_null_updates_column_list: {$ref: common#names, description: The columns whose nulls are ignored.}
          ignore_null_updates_except_column_list: {$ref: common#names, description: The columns whose nulls count.}
          columns_to_update: {$ref: common#name, description: A column that lists the columns which an event updates.}
          apply_as_deletes: {$ref: common#sql, description: The condition that makes an event a delete.}
          apply_as_truncates: {$ref: common#sql, description: The condition that empties a type 1 table.}
          column_list: {$ref: common#names, description: The columns to keep.}
          except_column_list: {$ref: common#names, description: The columns to leave out.}
      snapshot_cdc_config:
        $ref: actions/write/streaming_table#history
        description: 'Settings for `mode: snapshot_cdc`.'
        x-one-of: [[source, source_function]]
        properties:
          source: {$ref: common#name, description: The table or view that holds the current snapshot.}
          source_function:
            type: object
            description: A function that gets the last version and returns the next snapshot and its version.
            required: [file, function]
            properties:
              file: {$ref: common#file, description: The Python file.}
              function: {$ref: common#python_name, description: The function.}
              parameters: {$ref: common#parameters}
      replace_config:
        type: object
        description: 'Settings for `mode: replace`.'
        required: [replace_using, sequence_by]
        properties:
          replace_using: {$ref: common#some_names, description: The columns whose rows a batch replaces.}
          sequence_by: {$ref: common#name, description: The column that orders batches.}
$defs:
  history:
    type: object
    required: [keys]
    x-exclusive: [[track_history_column_list, track_history_except_column_list]]
    properties:
      keys: {$ref: common#some_names, description: The columns that identify a row.}
      stored_as_scd_type: {enum: [1, 2], description: 'The SCD type, 1 by default.'}
      track_history_column_list: {$ref: common#names, description: The columns whose changes make a new version.}
      track_history_except_column_list: {$ref: common#names, description: The columns whose changes make none.}
