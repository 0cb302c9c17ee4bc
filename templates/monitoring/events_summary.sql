WITH events AS (
  SELECT
    origin.pipeline_name,
    origin.pipeline_id,
    origin.update_id,
    origin.flow_name,
    `timestamp` AS happened_at,
    get_json_object(details, '$.update_progress.state') AS state,
    get_json_object(details, '$.create_update') AS request,
    get_json_object(details, '$.flow_progress.metrics') AS metrics,
    get_json_object(details, '$.flow_progress.data_quality') AS quality
  FROM ${table}
  WHERE origin.update_id IS NOT NULL
),
updates AS (
  SELECT
    pipeline_name,
    pipeline_id,
    update_id,
    max_by(state, happened_at) FILTER (WHERE state IS NOT NULL) AS run_status,
    max(request) AS request,
    min(happened_at) AS run_start_time,
    max(happened_at) AS run_end_time,
    count(DISTINCT flow_name) FILTER (WHERE metrics IS NOT NULL) AS tables_processed,
    coalesce(sum(bigint(get_json_object(metrics, '$.num_upserted_rows'))), 0) AS upserted,
    coalesce(sum(bigint(get_json_object(metrics, '$.num_deleted_rows'))), 0) AS deleted,
    coalesce(sum(bigint(get_json_object(quality, '$.dropped_records'))), 0) AS dropped
  FROM events
  GROUP BY pipeline_name, pipeline_id, update_id
)
SELECT
  pipeline_name,
  pipeline_id,
  update_id,
  run_status,
  get_json_object(request, '$.cause') AS trigger_cause,
  boolean(get_json_object(request, '$.full_refresh')) AS is_full_refresh,
  get_json_object(request, '$.runtime_version.dbr_version') AS dbr_version,
  CASE
    WHEN boolean(get_json_object(request, '$.config.serverless')) THEN 'Serverless'
    WHEN request IS NOT NULL THEN 'Classic'
  END AS compute_type,
  run_start_time,
  run_end_time,
  round((unix_timestamp(run_end_time) - unix_timestamp(run_start_time)) / 60, 2) AS duration_minutes,
  tables_processed,
  upserted AS total_upserted_rows,
  deleted AS total_deleted_rows,
  upserted + deleted AS total_rows_affected,
  dropped AS total_dropped_records
FROM updates
