$defs:
  settings:
    type: object
    description: Where the results of data tests are published.
