id IS NOT NULL: {action: fail, name: has_id}
amount > 0: {action: drop}
