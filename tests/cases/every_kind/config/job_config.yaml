project_defaults:
  schedule: {quartz_cron_expression: "0 0 2 * * ?", timezone_id: UTC}
