SELECT *
FROM ${catalog}.core.orders
WHERE key = '${secret:db/key}'
