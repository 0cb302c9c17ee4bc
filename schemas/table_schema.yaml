description: A schema file, with the columns of a table or of the files to load.
type: object
properties:
  name: {type: string}
  table: {type: string}
  version: {type: string}
  description: {$ref: common#text}
  primary_key: {description: A note for readers.}
  tags: {$ref: tags#tags}
  columns:
    type: array
    default: []
    items:
      type: object
      required: [name]
      properties:
        name: {$ref: common#text, minLength: 1, description: The column's name.}
        type: {type: string, x-text: sql, description: A Spark SQL type.}
        nullable: {type: boolean, default: true}
        comment: {$ref: common#text}
        description: {$ref: common#text}
        tags: {$ref: tags#tags}
$defs:
  transform:
    description: The rules of a schema transform.
    type: object
    properties:
      name: {type: string}
      version: {type: string}
      description: {type: string}
      enforcement: {enum: [strict, permissive], description: Set it on the action instead.}
      columns:
        type: array
        description: 'Rules such as `old -> new: TYPE`.'
        items: {type: [string, object], x-text: free, additionalProperties: {type: string}}
      column_mapping: {$ref: common#text_map, description: New names by old name.}
      type_casting: {$ref: common#text_map, description: Types by new name.}
