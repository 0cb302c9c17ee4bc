description: Applies expectations, to a stream by default.
$ref: action#single_transform
required: [expectations_file]
properties:
  expectations_file: {$ref: common#file, description: A YAML or JSON file of expectations.}
  mode: {enum: [dqe], default: dqe}
