columns:
  - {name: id, type: BIGINT, nullable: false, comment: The key}
  - {name: at, type: TIMESTAMP}
