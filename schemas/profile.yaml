description: A developer's own settings, in .lhp/profile.yaml.
type: object
required: [sandbox]
properties:
  sandbox:
    type: object
    description: What `--sandbox` generates.
    required: [namespace, pipelines]
    properties:
      namespace:
        type: string
        pattern: '^[a-z][a-z0-9_]{0,63}$'
        description: The word that makes table names yours.
        x-advice: Use up to 64 lower-case letters, digits and underscores, starting with a letter.
      pipelines: {$ref: common#some_names, description: 'Pipelines, by name or with wildcards.'}
