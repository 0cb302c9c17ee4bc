pipeline: refine
flowgroup: orders
variables: {entity: orders}
actions:
  - name: "write_%{entity}"
    type: write
    source: v_enriched
    write_target:
      type: streaming_table
      catalog: ${catalog}
      schema: core
      table: "%{entity}"
      mode: cdc
      cdc_config: {keys: [id], sequence_by: [at, n], scd_type: 2, apply_as_deletes: "op = 'D'"}
  - name: load
    type: load
    readMode: stream
    operational_metadata: [_origin, _hash]
    source:
      type: delta
      catalog: ${catalog}
      schema: raw
      table: orders
      where_clause: id > 0
      select_columns: [id, at, n, op, total]
      options: {skipChangeCommits: true}
    target: v_raw
  - name: shape
    type: transform
    transform_type: schema
    source: v_raw
    target: v_shaped
    enforcement: strict
    schema_inline: |
      id: BIGINT
      total -> amount: DECIMAL(10,2)
      at
  - name: check
    type: transform
    transform_type: data_quality
    source: v_shaped
    target: v_checked
    expectations_file: expectations/orders.yaml
  - name: enrich
    type: transform
    transform_type: python
    readMode: stream
    source: v_checked
    target: v_enriched
    module_path: lib/steps.py
    function_name: enrich
  - name: latest
    type: write
    source: v_checked
    write_target:
      type: streaming_table
      table: ${catalog}.core.latest
      table_schema: schemas/orders.yaml
      mode: replace
      replace_config: {replace_using: [id], sequence_by: at}
---
pipeline: refine
flowgroup: snapshots
actions:
  - name: customers
    type: write
    write_target:
      type: streaming_table
      table: ${catalog}.core.customers
      mode: snapshot_cdc
      snapshot_cdc_config: {source: "${catalog}.raw.customers", keys: [id], stored_as_scd_type: 2}
  - name: prices
    type: write
    write_target:
      type: streaming_table
      table: ${catalog}.core.prices
      mode: snapshot_cdc
      snapshot_cdc_config:
        keys: [id]
        source_function: {file: lib/steps.py, function: next_snapshot, parameters: {step: 1}}
