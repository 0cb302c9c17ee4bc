SELECT order_id, customer_id, CAST(amount AS DECIMAL(10, 2)) AS amount, status, changed_at
FROM bronze.orders
