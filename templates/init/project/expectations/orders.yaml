- name: has_id
  expression: order_id IS NOT NULL
  action: fail
- name: positive_quantity
  expression: quantity IS NOT NULL AND quantity > 0
  action: drop
