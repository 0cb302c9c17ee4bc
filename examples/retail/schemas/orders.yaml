columns:
  - {name: order_id, type: BIGINT}
  - {name: customer_id, type: BIGINT}
  - {name: sku, type: STRING}
  - {name: quantity, type: INT}
  - {name: unit_price, type: "DECIMAL(10, 2)"}
  - {name: ordered_on, type: DATE}
