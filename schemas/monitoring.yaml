$defs:
  settings:
    type: object
    description: The pipeline that gathers all event logs, and its job.
