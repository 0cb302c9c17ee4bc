name: raw
defaults:
  operational_metadata: [_loaded_at]
  load_actions:
    cloudfiles: {options: {header: yes}}
  write_actions:
    streaming_table: {table_properties: {quality: raw}}
