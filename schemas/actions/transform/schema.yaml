description: Renames, casts and selects columns, of a stream by default.
$ref: action#single_transform
x-one-of: [[schema_inline, schema_file]]
properties:
  schema_inline: {$ref: common#text, description: 'Rules such as `old -> new: TYPE`, one on each line.'}
  schema_file: {$ref: common#file, description: A file with the rules under `columns`.}
  enforcement:
    enum: [strict, permissive]
    default: permissive
    description: '`strict` drops the columns that no rule names.'
