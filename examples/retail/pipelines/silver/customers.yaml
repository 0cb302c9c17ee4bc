pipeline: retail_silver
flowgroup: customers
description: Every version of every customer, however late its change arrives.
presets: [silver]

actions:
  - name: load_customer_changes
    type: load
    readMode: stream
    source:
      type: delta
      table: ${catalog}.${bronze}.customers
    target: v_customer_changes

  - name: write_customers
    type: write
    source: v_customer_changes
    write_target:
      type: streaming_table
      table: customers
      mode: cdc
      cdc_config:
        keys: [customer_id]
        sequence_by: changed_on
        scd_type: 2
        apply_as_deletes: operation = 'delete'
        except_column_list: [operation, _source_file, _loaded_at]
