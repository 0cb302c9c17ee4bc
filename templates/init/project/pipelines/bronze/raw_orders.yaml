pipeline: bronze
flowgroup: raw_orders
description: Loads each new file of orders, once.

actions:
  - name: load_orders
    type: load
    source:
      type: cloudfiles
      path: ${landing}/orders
      format: csv
      options:
        header: true
        cloudFiles.schemaHints: order_id BIGINT, quantity INT, price DECIMAL(10, 2)
    operational_metadata: [_loaded_at]
    target: v_raw_orders

  - name: write_raw_orders
    type: write
    source: v_raw_orders
    write_target:
      type: streaming_table
      catalog: ${catalog}
      schema: ${bronze}
      table: raw_orders
