pipeline: silver
flowgroup: orders
description: Tidies the orders, and drops those that make no sense.

actions:
  - name: load_raw_orders
    type: load
    readMode: stream
    source:
      type: delta
      table: ${catalog}.${bronze}.raw_orders
    target: v_raw_orders

  - name: tidy_orders
    type: transform
    transform_type: sql
    source: v_raw_orders
    sql: |
      SELECT order_id, lower(trim(product)) AS product, quantity, quantity * price AS amount
      FROM stream(v_raw_orders)
    target: v_tidy_orders

  - name: check_orders
    type: transform
    transform_type: data_quality
    source: v_tidy_orders
    expectations_file: expectations/orders.yaml
    target: v_orders

  - name: write_orders
    type: write
    source: v_orders
    write_target:
      type: streaming_table
      catalog: ${catalog}
      schema: ${silver}
      table: orders
