$defs:
  tags:
    type: object
    description: Unity Catalog tags. A tag without a value has a key only.
    additionalProperties: {$ref: common#text, x-null: ''}
  tags_file: {$ref: common#file, description: A schema file whose tags apply to the table and its columns.}
  settings:
    type: object
    description: How tags are applied.
