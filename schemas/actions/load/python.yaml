description: Calls `function(spark, parameters)`.
$ref: action#load
properties:
  source:
    required: [module_path]
    properties:
      module_path: {$ref: common#file, description: The Python file.}
      function_name: {$ref: common#python_name, default: get_df, description: The function to call.}
      parameters: {$ref: common#parameters}
