parameters:
  - {name: table, required: true}
  - {name: cluster, default: []}
actions:
  - name: "load_{{ table }}"
    type: load
    source:
      type: cloudfiles
      path: "${landing}/{{ table | upper }}"
      format: csv
      options: {cloudFiles.schemaHints: schemas/orders.yaml}
    target: "v_{{ table }}"
  - name: "write_{{ table }}"
    type: write
    source: "v_{{ table }}"
    write_target:
      type: streaming_table
      database: "{catalog}.raw"
      table: "{{ table }}"
      cluster_columns: "{{ cluster }}"
