description: Runs Python for each batch, with `df` and `batch_id` in scope.
$ref: action#sink
properties:
  write_target:
    x-one-of: [[batch_handler, module_path]]
    properties:
      batch_handler: {type: string, x-text: raw, description: The handler's body.}
      module_path: {$ref: common#file, description: A file that holds the handler's body.}
