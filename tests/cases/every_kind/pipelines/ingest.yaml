pipeline: ingest
use_template: ingest
presets: [raw]
flowgroups:
  - {flowgroup: orders, template_parameters: {table: orders, cluster: [id]}}
  - {flowgroup: returns, template_parameters: {table: returns}}
