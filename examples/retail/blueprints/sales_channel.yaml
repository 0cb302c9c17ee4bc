name: sales_channel
description: The orders of one channel, from its files into the shared silver table.

parameters:
  - name: channel
    required: true
    description: Its files land in the folder orders_<channel>.
  - name: creates_table
    default: false
    description: Exactly one channel creates the silver table.

flowgroups:
  - pipeline: retail_bronze
    flowgroup: land_orders_%{channel}
    use_template: ingest_files
    presets: [bronze]
    template_parameters:
      table: orders_%{channel}
      columns: schemas/orders.yaml

  - pipeline: retail_silver
    flowgroup: orders_%{channel}
    presets: [silver]
    actions:
      - name: type_orders_%{channel}
        type: load
        source:
          type: sql
          sql: |
            SELECT order_id, customer_id, upper(trim(sku)) AS sku, quantity, unit_price,
                   ordered_on, '%{channel}' AS channel
            FROM stream(${catalog}.${bronze}.orders_%{channel})
        target: v_orders_%{channel}

      - name: check_orders_%{channel}
        type: transform
        transform_type: data_quality
        source: v_orders_%{channel}
        expectations_file: expectations/orders.yaml
        target: v_good_orders_%{channel}

      - name: write_orders_%{channel}
        type: write
        source: v_good_orders_%{channel}
        write_target:
          type: streaming_table
          table: orders
          create_table: "%{creates_table}"
