SELECT
  o.order_id,
  o.ordered_on,
  o.channel,
  p.category,
  coalesce(n.country, 'Unknown') AS country,
  o.quantity * o.unit_price AS amount
FROM ${catalog}.${silver}.orders AS o
LEFT JOIN ${catalog}.${silver}.products AS p
  ON p.sku = o.sku
LEFT JOIN ${catalog}.${silver}.customers AS c
  ON c.customer_id = o.customer_id
  AND o.ordered_on >= c.__START_AT
  AND (c.__END_AT IS NULL OR o.ordered_on < c.__END_AT)
LEFT JOIN ${countries} AS n
  ON n.country_code = c.country_code
