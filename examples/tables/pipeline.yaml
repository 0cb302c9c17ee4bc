systems:
  till: {type: csv, path: data/orders.csv}
  crm: {type: csv, path: data/customers.csv}

bronze:
  tables:
    orders:
      source: {system: till, object: orders}
      strategy: append
      tags: [sales]
    customers:
      source: {system: crm, object: customers}
      strategy: replace
      tags: [crm]

silver:
  tables:
    orders:
      logic: logic/orders.sql
      business_key: [order_id]
      strategy: scd1
      merge:
        sequence_by: [changed_at]
        delete_when: status = 'cancelled'
        delete_mode: hard
      depends_on: auto
      tags: [sales]

gold:
  tables:
    dim_customer:
      logic: logic/dim_customer.sql
      business_key: [customer_id]
      strategy: scd2
      merge:
        ignore_columns: [phone]
      depends_on: auto
      tags: [crm]
    fact_sales:
      logic: logic/fact_sales.py
      strategy: replace
      depends_on: [silver.orders, dim_customer]
      tags: [sales]
