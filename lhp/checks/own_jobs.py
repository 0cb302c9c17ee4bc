"""The jobs that a team keeps in its bundle must run pipelines that exist, in a right order."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from lhp.codes import diff as codes
from lhp.diagnostics import nearest
from lhp.graph import order
from lhp.graph.link import Graph
from lhp.model import Diagnostic, Note
from lhp.project.layout import Project
from lhp.project.resources import OwnJob, Task, own_jobs, own_resources, pipeline_key
from lhp.project.site import dig

_REGENERATE = "Write the job again with `lhp dag --bundle-output`."


def check(
    project: Project, env: str | None, graph: Graph, pipeline_names: Collection[str]
) -> Iterator[Diagnostic]:
    """`pipeline_names` has every pipeline that lhp generates a resource for."""
    jobs = {job.key: job for job in own_jobs(project, env)}
    if not jobs:
        return
    names = {pipeline_key(name): name for name in pipeline_names}
    known = {*names, *(key for key, _, _ in own_resources(project, "pipelines", env))}
    for job in jobs.values():
        runs = {task.key: {names[k] for k in _keys(task, jobs) if k in names} for task in job.tasks}
        for found in (*_gone(project, job, known), *_broken_edges(job, runs, graph.pipelines)):
            # `generate` comes before `dag`, so it must not wait for the job to be written again.
            yield replace(found, severity="warning", hint=_REGENERATE) if job.generated else found


def _keys(task: Task, jobs: Mapping[str, OwnJob]) -> Iterator[str | None]:
    """The pipelines that a task runs, itself or through other jobs."""
    tasks, seen = [task], set()
    for inner in tasks:
        yield inner.pipeline_key
        if inner.job_key and inner.job_key in jobs and inner.job_key not in seen:
            seen.add(inner.job_key)
            tasks += jobs[inner.job_key].tasks


def _gone(project: Project, job: OwnJob, known: Collection[str]) -> Iterator[Diagnostic]:
    for task in job.tasks:
        if task.pipeline_key and task.pipeline_key not in known:
            match = nearest(task.pipeline_key, known, cutoff=0.85)
            advice = f"Did you mean '{match}'?" if match else "Remove the task, or correct the key."
            origin = task.origin.at("pipeline_task", "pipeline_id")
            found = codes.PIPELINE_GONE(origin, job=job.key, key=task.pipeline_key, advice=advice)
            yield found if _sees_every_pipeline(project) else replace(found, severity="warning")


def _sees_every_pipeline(project: Project) -> bool:
    """`include` hides flowgroups, and a bundle may define resources in Python."""
    bundle = project.files.document(project.bundle_file)[0] if project.bundle_file else {}
    in_python = dig(bundle, ("python",)) or dig(bundle, ("experimental", "python"))
    return not in_python and not project.config.get("include")


def _broken_edges(
    job: OwnJob, runs: Mapping[str, set[str]], parents: Mapping[str, set[str]]
) -> Iterator[Diagnostic]:
    after = {task.key: [key for key in task.after if key in runs] for task in job.tasks}
    # A task that runs another job counts as before itself: that job's order is judged there.
    before = {key: order.reachable(after, [key]) for key in after}
    tasks: dict[str, list[Task]] = {}
    for task in job.tasks:
        for pipeline in runs[task.key] & parents.keys():
            tasks.setdefault(pipeline, []).append(task)
    tangles = order.tangles(parents)  # no order is right for these, which is reported elsewhere
    for child in sorted(tasks):
        for parent, between in _feeders(child, parents, tasks):
            pairs = [(early, late) for early in tasks[parent] for late in tasks[child]]
            if any(early.key in before[late.key] for early, late in pairs) or any(
                {parent, child} <= tangle for tangle in tangles
            ):
                continue
            early, late = pairs[0]
            advice = f"Add '{early.key}' to the `depends_on` of the task '{late.key}'."
            rule = codes.MISSING_EDGE
            if late.key in before[early.key]:
                rule, advice = codes.REVERSED_EDGE, f"{advice[:-1]}, and end the opposite wait."
            yield rule(
                late.origin,
                [Note(f"'{parent}' runs here", early.origin)],
                job=job.key,
                child=child,
                parent=parent,
                through=f" through '{between}'" if between else "",
                advice=advice,
            )


def _feeders(
    pipeline: str, parents: Mapping[str, set[str]], in_job: Collection[str]
) -> Iterator[tuple[str, str]]:
    """The job's nearest pipelines upstream, each with any pipeline outside the job in between."""
    pending, seen = [pipeline], {pipeline}
    for current in pending:
        for parent in sorted(parents[current] - seen):
            seen.add(parent)
            if parent in in_job:
                yield parent, "" if current == pipeline else current
            else:
                pending.append(parent)
