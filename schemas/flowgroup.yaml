description: Actions that become one Python file of one pipeline.
type: object
required: [pipeline, flowgroup]
properties:
  pipeline: {$ref: common#file_name, description: The pipeline that runs the flowgroup.}
  flowgroup: {$ref: common#file_name, description: 'The flowgroup''s name, which also names its file.'}
  description: {$ref: common#text, description: What the flowgroup is for.}
  job_name: {$ref: common#file_name, description: 'The job that runs its pipeline, where there are several.'}
  variables: {type: object, description: 'Values for `%{name}` within this flowgroup.'}
  presets: {type: array, items: {$ref: common#file}, description: Presets to apply. A later one wins.}
  use_template: {$ref: common#file, description: 'A file in templates/, without its extension.'}
  template_parameters: {type: object, description: Values for the template's parameters.}
  operational_metadata: {$ref: common#metadata}
  actions: {type: array, description: 'The loads, transforms, writes and tests.'}
$defs:
  list:
    description: Several flowgroups, which inherit the keys beside the list.
    type: object
    required: [flowgroups]
    properties:
      flowgroups: {type: array, description: The flowgroups.}
      description: {type: string}
      pipeline: {description: The pipeline of those that name none.}
      job_name: {description: The job of those that name none.}
      use_template: {description: The template of those that name none.}
      presets: {description: The presets of those that list none.}
      operational_metadata: {description: The metadata columns of those that list none.}
