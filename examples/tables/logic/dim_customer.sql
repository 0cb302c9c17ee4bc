SELECT customer_id, name, region, phone
FROM bronze.customers
