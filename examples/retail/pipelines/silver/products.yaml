pipeline: retail_silver
flowgroup: products
description: The latest version of each product.
presets: [silver]

actions:
  - name: load_product_changes
    type: load
    readMode: stream
    source:
      type: delta
      table: ${catalog}.${bronze}.products
    target: v_product_changes

  - name: write_products
    type: write
    source: v_product_changes
    write_target:
      type: streaming_table
      table: products
      mode: cdc
      cdc_config:
        keys: [sku]
        sequence_by: changed_on
        scd_type: 1
        column_list: [sku, name, category, changed_on]
