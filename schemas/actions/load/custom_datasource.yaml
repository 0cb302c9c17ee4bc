description: Reads a PySpark `DataSource` of your own, as a stream by default.
$ref: action#load
properties:
  source:
    required: [module_path, custom_datasource_class]
    properties:
      module_path: {$ref: common#file, description: The Python file.}
      custom_datasource_class: {$ref: common#python_name, description: The class.}
      options: {$ref: common#options, description: Reader options.}
