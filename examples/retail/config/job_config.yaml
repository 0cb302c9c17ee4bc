project_defaults:
  timeout_seconds: 7200
  schedule:
    quartz_cron_expression: 0 0 2 * * ?
    timezone_id: UTC
    pause_status: PAUSED # Set it to UNPAUSED to run every night.
