name: ingest_files
description: Loads each new file of a landing folder into a bronze table.

parameters:
  - name: table
    required: true
    description: The name of the folder and of the table.
  - name: columns
    required: true
    description: A schema file, or the columns as DDL.
  - name: format
    default: json
    description: The format of the files.
  - name: options
    default: {}
    description: Options for that format.

actions:
  - name: load_{{ table }}
    type: load
    source:
      type: cloudfiles
      path: ${landing}/{{ table }}
      format: "{{ format }}"
      schema: "{{ columns }}"
      options: "{{ options }}"
    target: v_{{ table }}

  - name: write_{{ table }}
    type: write
    source: v_{{ table }}
    write_target:
      type: streaming_table
      table: "{{ table }}"
