description: Reads new files with Auto Loader.
$ref: action#load
properties:
  readMode: {enum: [stream]}
  source:
    required: [path]
    x-exclusive: [[schema, schema_file]]
    properties:
      readMode: {enum: [stream]}
      path: {$ref: common#connection, description: The folder or pattern to read.}
      format: {type: string, description: 'The files'' format, `json` by default.'}
      schema:
        type: [string, object]
        x-text: setting
        properties: {file: {$ref: common#file}}
        required: [file]
        description: A schema file. It turns schema evolution off.
      schema_file: {$ref: common#file, description: The older name of `schema`.}
      options: {$ref: common#options, description: Reader options. `cloudFiles.schemaHints` may name a schema file.}
      reader_options: {$ref: common#options, description: More reader options.}
      format_options: {$ref: common#options, description: Options that get the format as their prefix.}
      schema_location: {type: string, description: Sets `cloudFiles.schemaLocation`.}
      schema_infer_column_types: {type: string, description: Sets `cloudFiles.inferColumnTypes`.}
      max_files_per_trigger: {type: string, description: Sets `cloudFiles.maxFilesPerTrigger`.}
      schema_evolution_mode: {type: string, description: Sets `cloudFiles.schemaEvolutionMode`.}
      rescue_data_column: {type: string, description: Sets `rescuedDataColumn`.}
