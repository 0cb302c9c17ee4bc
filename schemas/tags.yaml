$defs:
  tags:
    type: object
    description: Unity Catalog tags. A tag without a value has a key only.
    additionalProperties: {$ref: common#text, x-null: ''}
  tags_file: {$ref: common#file, description: A schema file whose tags apply to the table and its columns.}
  settings:
    type: object
    description: How Unity Catalog tags are applied.
    properties:
      enabled: {type: boolean, default: true, description: Whether tags are applied at all.}
      remove_undeclared_tags:
        type: boolean
        default: false
        description: Whether a table or column that declares `tags` loses all others.
      tag_update_concurrency:
        type: integer
        minimum: 1
        maximum: 20
        default: 16
        description: How many tables and columns are tagged at once.
        x-advice: Give a number from 1 to 20.
      max_allowable_consecutive_failures:
        type: integer
        minimum: 0
        description: After this many failures in a row Databricks turns the hook off. No limit by default.
