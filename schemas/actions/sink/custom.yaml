description: Writes to a PySpark `DataSource` of your own.
$ref: action#sink
properties:
  write_target:
    required: [module_path, custom_sink_class]
    properties:
      module_path: {$ref: common#file, description: The Python file.}
      custom_sink_class: {$ref: common#python_name, description: The class.}
      options: {$ref: common#options, description: Writer options.}
