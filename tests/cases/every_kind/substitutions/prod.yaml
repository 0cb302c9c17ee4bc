prod:
  catalog: prod
  landing: /Volumes/${catalog}/raw/in
