"""The notebook that gathers the event logs, the default query on them, and the job."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lhp.emit import jobs, markers
from lhp.project.schemas import shipped

_TEMPLATES = Path(shipped("templates"), "monitoring")
_GATHER = "union_event_logs"

LOADER = (_TEMPLATES / "jobs_stats_loader.py").as_posix()
COMPUTE = ("new_cluster", "existing_cluster_id")
"""The keys of `notebook_cluster`, the stronger first."""


def notebook_path(env: str) -> str:
    return f"monitoring/{env}/{_GATHER}.py"


def notebook(
    env: str, table: str, sources: Mapping[str, str], checkpoints: str, workers: int
) -> tuple[str, str]:
    """The path and text. `sources` has the event log of each pipeline."""
    from lhp.emit.python import template

    path = notebook_path(env)
    text = template(f"monitoring/{_GATHER}.py.j2").render(
        table=table, sources=dict(sources), checkpoints=checkpoints.rstrip("/"), workers=workers
    )
    # Only this first line makes a deploy upload the file as a notebook.
    return path, f"# Databricks notebook source\n{markers.header(path)}\n{text}"


def summary_query(table: str) -> str:
    query = (_TEMPLATES / "events_summary.sql").read_text(encoding="utf-8")
    return query.replace("${table}", table)


def job(name: str, pipeline: str | None, settings: Mapping[str, Any]) -> jobs.Job:
    """Runs the notebook, and then the pipeline if there is one."""
    cluster = settings.get("notebook_cluster", {})
    compute = [(key, cluster[key]) for key in COMPUTE if cluster.get(key)]
    # An uploaded notebook loses its extension.
    path = "${workspace.file_path}/" + notebook_path("${bundle.target}").removesuffix(".py")
    notebook_task = {"notebook_path": path, "source": "WORKSPACE"}
    tasks = [{"task_key": _GATHER, **dict(compute[:1]), "notebook_task": notebook_task}]
    if pipeline:
        tasks.append(jobs.pipeline_task(pipeline, [_GATHER]))
    return jobs.job(name, tasks, settings)
