pipeline: serve
flowgroup: totals
actions:
  - name: load
    type: load
    source: {type: sql, sql_path: sql/orders.sql}
    target: v_orders
  - name: stage
    type: transform
    transform_type: temp_table
    source: v_orders
    target: staged
  - name: total
    type: transform
    transform_type: sql
    source: staged
    target: v_totals
    sql: SELECT id, sum(amount) AS total FROM staged GROUP BY id
  - name: write
    type: write
    write_target:
      type: materialized_view
      table: ${catalog}.mart.totals
      partition_columns: [id]
      sql: SELECT * FROM v_totals
---
pipeline: serve
flowgroup: exports
actions:
  - name: load
    type: load
    readMode: stream
    source: {type: delta, table: "${catalog}.raw.events"}
    target: v_events
  - name: to_delta
    type: write
    source: v_events
    write_target:
      {type: sink, sink_type: delta, sink_name: copy, options: {tableName: "${catalog}.out.events"}}
  - name: to_kafka
    type: write
    source: v_events
    write_target:
      {type: sink, sink_type: kafka, sink_name: bus, bootstrap_servers: "broker.invalid:9092", topic: out}
  - name: to_custom
    type: write
    source: v_events
    write_target:
      {type: sink, sink_type: custom, sink_name: gauge, module_path: lib/tides.py, custom_sink_class: Tides}
  - name: to_handler
    type: write
    source: v_events
    write_target:
      type: sink
      sink_type: foreachbatch
      sink_name: merged
      batch_handler: |
        df.createOrReplaceTempView('batch')
        df.sparkSession.sql("""
        INSERT INTO ${catalog}.out.merged SELECT * FROM batch
        """)
