pipeline: ingest
flowgroup: sources
actions:
  - name: load_customers
    type: load
    source:
      type: jdbc
      url: jdbc:postgresql://db.invalid/shop?password=${secret:db/password}
      user: ${secret:db/user}
      driver: org.postgresql.Driver
      table: customers
    target: v_customers
  - name: write_customers
    type: write
    source: v_customers
    write_target: {type: materialized_view, table: "${catalog}.raw.customers", refresh_policy: full}
  - name: load_clicks
    type: load
    source: {type: kafka, bootstrap_servers: "broker.invalid:9092", subscribe: clicks}
    target: v_clicks
  - name: load_tides
    type: load
    source: {type: custom_datasource, module_path: lib/tides.py, custom_datasource_class: Tides}
    target: v_tides
  - name: write_events
    type: write
    source: [v_clicks, v_tides]
    write_target: {type: streaming_table, catalog: "${catalog}", schema: raw, table: events}
  - name: load_history
    type: load
    source:
      type: python
      module_path: lib/steps.py
      parameters: {since: 2024-01-31, limit: 10, table: old.raw.events}
    target: v_history
  - name: backfill
    type: write
    source: v_history
    once: true
    write_target:
      {type: streaming_table, catalog: "${catalog}", schema: raw, table: events, create_table: false}
