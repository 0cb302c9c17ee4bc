description: Calls `function(df, spark, parameters)`, with a list of DataFrames for several sources.
$ref: action#transform
required: [source, module_path, function_name]
properties:
  module_path: {$ref: common#file, description: The Python file.}
  function_name: {$ref: common#python_name, description: The function to call.}
  parameters: {$ref: common#parameters}
