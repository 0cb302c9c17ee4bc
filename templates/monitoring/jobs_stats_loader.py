"""The job run behind each pipeline update of the last week.

It calls the REST API, because the SDK's classes differ from one runtime to the next.
"""

import json
import time
from collections import defaultdict
from datetime import datetime, timezone
from functools import cache

from databricks.sdk import WorkspaceClient, errors

LOOKBACK_HOURS = 168
SCHEMA = (
    "pipeline_id STRING, pipeline_name STRING, update_id STRING, job_id STRING,"
    " job_run_id STRING, job_name STRING, job_run_start_time TIMESTAMP,"
    " job_run_end_time TIMESTAMP, job_run_status STRING, pipeline_tags STRING,"
    " job_tags STRING"
)
# What was deleted since, or is another team's.
HIDDEN = (errors.NotFound, errors.PermissionDenied, errors.InvalidParameterValue)


def get_jobs_stats(spark, parameters):
    api = WorkspaceClient().api_client
    since = int(time.time() - LOOKBACK_HOURS * 3600) * 1000
    return spark.createDataFrame(list(_rows(api, since)), SCHEMA)


def _rows(api, since):
    @cache
    def job_tags(job_id):
        job = _get(api, "2.2/jobs/get", job_id=job_id) if job_id else {}
        return json.dumps(job.get("settings", {}).get("tags", {}))

    for pipeline_id, tasks in _pipeline_tasks(api, since).items():
        path = "2.0/pipelines/" + pipeline_id
        pipeline = _get(api, path)
        for update in _items(api, path + "/updates", "updates"):
            if update["creation_time"] < since:
                break  # the newest come first
            if update.get("cause") == "USER_ACTION":
                continue
            if run := _run_at(tasks, update["creation_time"]):
                yield (
                    pipeline_id,
                    pipeline.get("name", ""),
                    update["update_id"],
                    str(run.get("job_id", "")),
                    str(run["run_id"]),
                    run.get("run_name", ""),
                    _timestamp(run.get("start_time")),
                    _timestamp(run.get("end_time")),
                    run.get("state", {}).get("result_state", "UNKNOWN"),
                    json.dumps(pipeline.get("spec", {}).get("tags", {})),
                    job_tags(run.get("job_id")),
                )


def _pipeline_tasks(api, since):
    """By pipeline, each task that started it, with the task's job run."""
    found = defaultdict(list)
    query = {"expand_tasks": True, "start_time_from": since}
    for run in _items(api, "2.2/jobs/runs/list", "runs", api_get=_must_get, **query):
        tasks = run.get("tasks", ())
        if run.get("has_more"):  # a list holds only the first 100 tasks of a run
            tasks = _items(api, "2.2/jobs/runs/get", "tasks", run_id=run["run_id"])
        for task in tasks:
            if "pipeline_task" in task and task.get("start_time"):
                found[task["pipeline_task"]["pipeline_id"]].append((task, run))
    return found


def _run_at(tasks, moment):
    """Of the tasks that were running at that moment, the run of the last to start."""
    running = [
        (task, run)
        for task, run in tasks
        if task["start_time"] <= moment <= (task.get("end_time") or moment)
    ]
    return max(running, key=lambda pair: pair[0]["start_time"])[1] if running else None


def _must_get(api, path, **query):
    return api.do("GET", "/api/" + path, query=query)


def _get(api, path, **query):
    try:
        return _must_get(api, path, **query)
    except HIDDEN:
        return {}


def _items(api, path, key, api_get=_get, **query):
    while True:
        page = api_get(api, path, **query)
        yield from page.get(key, ())
        if not page.get("next_page_token"):
            return
        query["page_token"] = page["next_page_token"]


def _timestamp(milliseconds):
    if not milliseconds:
        return None
    return datetime.fromtimestamp(milliseconds / 1000, timezone.utc)  # noqa: UP017
