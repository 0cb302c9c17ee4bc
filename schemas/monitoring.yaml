$defs:
  settings:
    type: object
    description: Gathers every pipeline's event log into one table, with views on it and a job.
    properties:
      enabled: {type: boolean, default: true, description: '`false` removes what monitoring generated.'}
      pipeline_name: {$ref: common#file_name, description: 'By default `<project>_event_log_monitoring`.'}
      catalog: {$ref: common#name, description: 'Where the table and the views go, by default that of `event_log`.'}
      schema: {$ref: common#name, description: 'Where the table and the views go, by default that of `event_log`.'}
      streaming_table: {$ref: common#name, default: all_pipelines_event_log, description: The table that holds all events.}
      checkpoint_path: {$ref: common#name, description: 'Required. A folder, usually in a volume, with a checkpoint for each pipeline.'}
      job_config_path: {$ref: common#file, description: Required. The file with the monitoring job's settings.}
      max_concurrent_streams:
        type: integer
        minimum: 1
        maximum: 20
        default: 10
        description: How many event logs are copied at once.
        x-advice: Give a number from 1 to 20.
      enable_job_monitoring: {type: boolean, default: false, description: 'Adds the view `jobs_stats`, with the job run behind each update.'}
      materialized_views:
        type: array
        description: Views that replace `events_summary`. An empty list leaves none.
        items:
          type: object
          required: [name]
          x-one-of: [[sql, sql_path]]
          properties:
            name: {$ref: common#name, description: The view's name.}
            # The action that is made of these fills in their tokens.
            sql: {$ref: common#sql, x-text: raw, description: The query.}
            sql_path: {$ref: common#file, x-text: raw, description: A file that holds the query.}
