unit_tests:
  - name: orders_are_tidied_and_checked
    target: ${catalog}.${silver}.orders
    given:
      - input: ${catalog}.${bronze}.raw_orders
        rows:
          - {order_id: 1, product: " Tea", quantity: 2, price: 4.50}
          - {order_id: 2, product: mug, quantity: 0, price: 12.00}
    expect:
      rows:
        - {order_id: 1, product: tea, amount: 9.00}
      violations: {positive_quantity: 1}
