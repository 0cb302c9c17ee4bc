description: A document of config/job_config.yaml.
$ref: job_config#settings
properties:
  job_name: {type: array, items: {$ref: common#file}, description: The jobs that these settings are for.}
  project_defaults:
    $ref: job_config#settings
    description: Settings for every job.
$defs:
  settings:
    type: object
    x-passes: true
    properties:
      generate_master_job: {type: boolean, description: Whether several jobs get a parent. True by default.}
      master_job_name: {$ref: common#file_name, description: 'The parent''s name, by default `<project>_master`.'}
      description: {$ref: common#text}
      max_concurrent_runs: {type: [integer, string], description: 1 by default.}
      timeout_seconds: {type: [integer, string]}
      performance_target: {type: string, description: '`STANDARD`, the default, or `PERFORMANCE_OPTIMIZED`.'}
      tags: {type: object, additionalProperties: {$ref: common#text, x-null: ''}}
      schedule:
        type: object
        required: [quartz_cron_expression, timezone_id]
        x-passes: true
        properties:
          quartz_cron_expression: {type: string, description: 'When to run, such as `0 0 2 * * ?`.'}
          timezone_id: {type: string, description: 'The time zone, such as `UTC`.'}
          pause_status: {type: string}
      parameters:
        type: array
        items: {$ref: common#text_map}
      queue: {$ref: pipeline_config#object}
      trigger: {$ref: pipeline_config#object}
      continuous: {$ref: pipeline_config#object}
      email_notifications: {$ref: pipeline_config#object}
      webhook_notifications: {$ref: pipeline_config#object}
      notification_settings: {$ref: pipeline_config#object}
      health: {$ref: pipeline_config#object}
      run_as: {$ref: pipeline_config#object}
      git_source: {$ref: pipeline_config#object}
      lifecycle: {$ref: pipeline_config#object}
      notebook_cluster: {$ref: pipeline_config#object, description: The cluster of the monitoring job's notebook.}
      permissions: {$ref: pipeline_config#objects}
      environments: {$ref: pipeline_config#objects}
      job_clusters: {$ref: pipeline_config#objects}
      triggers: {$ref: pipeline_config#objects}
      budget_policy_id: {type: string}
      usage_policy_id: {type: string}
      edit_mode: {type: string}
