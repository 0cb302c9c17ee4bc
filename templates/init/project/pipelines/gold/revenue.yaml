pipeline: gold
flowgroup: revenue
description: Revenue by product. lhp reads the SQL, and so runs this pipeline after silver.

actions:
  - name: write_revenue
    type: write
    write_target:
      type: materialized_view
      catalog: ${catalog}
      schema: ${gold}
      table: revenue
      sql: |
        SELECT product, count(*) AS orders, sum(amount) AS revenue
        FROM ${catalog}.${silver}.orders
        GROUP BY product
