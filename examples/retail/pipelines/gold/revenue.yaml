pipeline: retail_gold
flowgroup: revenue
presets: [gold]

variables:
  sales: ${catalog}.${gold}.sales

actions:
  - name: write_sales
    type: write
    write_target:
      type: materialized_view
      table: sales
      comment: Each order, with its product and where its customer was on that day.
      sql_path: sql/sales.sql

  - name: write_revenue_by_country
    type: write
    write_target:
      type: materialized_view
      table: revenue_by_country
      sql: |
        SELECT country, count(*) AS orders, sum(amount) AS revenue
        FROM %{sales}
        GROUP BY country

  - name: write_daily_revenue
    type: write
    write_target:
      type: materialized_view
      table: daily_revenue
      sql: |
        SELECT ordered_on, category, sum(amount) AS revenue
        FROM %{sales}
        GROUP BY ordered_on, category
