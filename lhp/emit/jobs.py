"""The jobs that run pipelines in order."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from lhp.checks import platform
from lhp.codes import bundle as codes
from lhp.emit.bundle import in_upper_case
from lhp.graph import order
from lhp.model import Diagnostic, Flowgroup, Note
from lhp.project.resources import pipeline_key
from lhp.project.settings import Settings

MAX_TASKS = 1000

Job = dict[str, Any]
Parents = Mapping[str, Collection[str]]

_DEFAULTS = {"max_concurrent_runs": 1, "queue": {"enabled": True}, "performance_target": "STANDARD"}
_NOT_FOR_DATABRICKS = ("generate_master_job", "master_job_name", "notebook_cluster")
# A job that only its parent starts must not also start by itself, or send the same mail.
_FOR_PARTS = (
    "tags",
    "permissions",
    "run_as",
    "performance_target",
    "budget_policy_id",
    "usage_policy_id",
)


def job(name: str, tasks: list[dict[str, Any]], settings: Mapping[str, Any]) -> Job:
    own = {key: value for key, value in settings.items() if key not in _NOT_FOR_DATABRICKS}
    return {"name": name, **_DEFAULTS, **in_upper_case(own), "tasks": tasks}


def plan_jobs(
    project: str,
    name: str | None,
    flowgroups: Sequence[Flowgroup],
    parents: Parents,
    settings: Settings,
    found: list[Diagnostic],
) -> dict[str, Job]:
    """The jobs by resource key. `parents` holds every pipeline that has code."""
    # The project's name becomes part of a file's name and of a resource key.
    project = re.sub(r'[/\\<>:"|?*${}\x00-\x1f]+|^\.', "_", project)
    first = {flowgroup.pipeline: flowgroup for flowgroup in reversed(flowgroups)}
    for pipeline in parents:
        found += platform.usable_key(pipeline_key(pipeline), first[pipeline].origin.at("pipeline"))
    if not any(flowgroup.job for flowgroup in flowgroups):
        name = name or f"{project}_orchestration"
        found += platform.unused_settings(settings, "job", [name])
        jobs = _pipeline_jobs(name, parents, settings, found)
    else:
        found += _check_names(flowgroups, first)
        jobs = _several_jobs(project, {p: first[p].job for p in parents}, parents, settings, found)
    return jobs


def refuse_cycles(parents: Parents) -> list[Diagnostic]:
    return [codes.JOB_CYCLE(None, path=" → ".join(cycle)) for cycle in order.cycles(parents)]


def _check_names(
    flowgroups: Sequence[Flowgroup], first: Mapping[str, Flowgroup]
) -> Iterator[Diagnostic]:
    for flowgroup in flowgroups:
        other = first[flowgroup.pipeline]
        if not flowgroup.job:
            yield codes.JOB_MISSING(flowgroup.origin)
        elif other.job and other.job != flowgroup.job:
            origin, notes = (
                flowgroup.origin.at("job_name"),
                [Note("first here", other.origin.at("job_name"))],
            )
            yield codes.SPLIT_PIPELINE(
                origin, notes, pipeline=other.pipeline, first=other.job, second=flowgroup.job
            )
        elif other is flowgroup:
            yield from platform.usable_key(flowgroup.job, flowgroup.origin.at("job_name"))


def _several_jobs(
    project: str,
    job_of: Mapping[str, str],
    parents: Parents,
    settings: Settings,
    found: list[Diagnostic],
) -> dict[str, Job]:
    members: dict[str, dict[str, set[str]]] = {name: {} for name in job_of.values()}
    after: dict[str, set[str]] = {name: set() for name in members}
    for pipeline, own in parents.items():
        name = job_of[pipeline]
        members[name][pipeline] = {parent for parent in own if job_of[parent] == name}
        after[name] |= {job_of[parent] for parent in own} - {name}
    found += refuse_cycles(after)
    defaults = settings.defaults.data if settings.defaults else {}
    master = defaults.get("master_job_name") or f"{project}_master"
    found += platform.unused_settings(settings, "job", [*members, master])
    jobs: dict[str, Job] = {}
    for name in sorted(members):
        jobs |= _pipeline_jobs(name, members[name], settings, found)
    if defaults.get("generate_master_job", True):
        if master in jobs:
            found.append(codes.JOB_CYCLE(None, path=f"{master} → {master}"))
        own = settings.named[master].data if master in settings.named else {}
        shared = {key: defaults[key] for key in _FOR_PARTS if key in defaults}
        jobs[master] = job(master, _job_tasks(after), {"queue": {"enabled": False}} | shared | own)
    return jobs


def _pipeline_jobs(
    name: str, parents: Parents, settings: Settings, found: list[Diagnostic]
) -> dict[str, Job]:
    site = settings.site(name)
    found += platform.job(name, site)
    ordered = [pipeline for stage in order.stages(parents) for pipeline in stage]
    if len(ordered) <= MAX_TASKS:
        return {name: job(name, _pipeline_tasks(ordered, parents), site.data)}
    found += platform.usable_key(f"{name}_part_1", None)
    # Parts follow the stages, so an edge never leads to an earlier part.
    starts = range(0, len(ordered), MAX_TASKS)
    parts = {
        f"{name}_part_{n}": ordered[start : start + MAX_TASKS] for n, start in enumerate(starts, 1)
    }
    part_of = {pipeline: part for part, pipelines in parts.items() for pipeline in pipelines}
    after = {
        part: {part_of[parent] for pipeline in pipelines for parent in parents[pipeline]} - {part}
        for part, pipelines in parts.items()
    }
    shared = {key: site.data[key] for key in _FOR_PARTS if key in site.data}
    jobs = {
        part: job(part, _pipeline_tasks(pipelines, parents), shared)
        for part, pipelines in parts.items()
    }
    return jobs | {name: job(name, _job_tasks(after), site.data)}


def _task(key: str, after: list[str], **runs: dict[str, Any]) -> dict[str, Any]:
    depends_on = {"depends_on": [{"task_key": parent} for parent in sorted(after)]} if after else {}
    return {"task_key": key, **depends_on, **runs}


def pipeline_task(pipeline: str, after: list[str]) -> dict[str, Any]:
    key = pipeline_key(pipeline)
    update = {"pipeline_id": f"${{resources.pipelines.{key}.id}}", "full_refresh": False}
    return _task(key, after, pipeline_task=update)


def _pipeline_tasks(pipelines: list[str], parents: Parents) -> list[dict[str, Any]]:
    included = set(pipelines)
    return [
        pipeline_task(name, [pipeline_key(p) for p in parents[name] if p in included])
        for name in pipelines
    ]


def _job_tasks(after: Parents) -> list[dict[str, Any]]:
    return [
        _task(
            f"{name}_task",
            [f"{parent}_task" for parent in after[name]],
            run_job_task={"job_id": f"${{resources.jobs.{name}.id}}"},
        )
        for stage in order.stages(after)
        for name in stage
    ]
