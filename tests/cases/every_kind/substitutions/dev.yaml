dev:
  catalog: dev
  landing: /Volumes/${catalog}/raw/in
secrets:
  scopes: {db: dev_db}
