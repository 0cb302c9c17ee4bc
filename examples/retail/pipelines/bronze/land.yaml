pipeline: retail_bronze
use_template: ingest_files
presets: [bronze]

flowgroups:
  - flowgroup: land_customers
    template_parameters:
      table: customers
      columns: schemas/customers.yaml

  - flowgroup: land_products
    template_parameters:
      table: products
      columns: sku STRING, name STRING, category STRING, changed_on DATE
      format: csv
      options:
        header: true
