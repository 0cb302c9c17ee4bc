$defs:
  settings:
    type: object
    description: Where the results of data tests are published.
    required: [module_path, function_name]
    properties:
      module_path: {$ref: common#file, description: The Python file that publishes results.}
      function_name:
        $ref: common#python_name
        description: 'Its function, which takes `results`, `config`, `context` and `spark`.'
      config_file: {$ref: common#file, description: A YAML or JSON mapping that the function gets as `config`.}
  config: {$ref: common#parameters}
