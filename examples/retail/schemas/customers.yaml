columns:
  - {name: operation, type: STRING}
  - {name: customer_id, type: BIGINT}
  - {name: name, type: STRING}
  - {name: country_code, type: STRING}
  - {name: changed_on, type: DATE}
