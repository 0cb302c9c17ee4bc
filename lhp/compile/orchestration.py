"""Decides whether a job is written, where, and from which edges."""

from __future__ import annotations

from lhp import checks
from lhp.checks import reads
from lhp.compile import variants
from lhp.compile.result import Compilation
from lhp.emit import bundle, jobs
from lhp.emit.writer import Sweep
from lhp.expand.tokens import OpenTokens
from lhp.graph import order
from lhp.project.resources import GENERATED_RESOURCES, own_jobs, pipeline_key
from lhp.project.settings import load_settings


def plan_job_files(result: Compilation) -> None:
    """The jobs of `generate`. One pipeline's run leaves them as they are."""
    options, env = result.options, result.options.env or ""
    keys = set(map(pipeline_key, result.pipelines))
    theirs = own_jobs(result.project, env)
    taken = any(task.pipeline_key in keys for job in theirs for task in job.tasks)
    if options.pipeline:
        return
    result.plan.sweeps.append(Sweep(GENERATED_RESOURCES, r".+\.job\.yml", env, depth=1))
    if options.job and result.project.config["job"] and not taken and result.pipelines:
        for key, job in planned_jobs(result).items():
            result.plan.files.update([bundle.resource_file("job", key, key, job, env)])


def planned_jobs(result: Compilation, name: str | None = None) -> dict[str, jobs.Job]:
    """The jobs by resource key. From here on, a doubt about the order is an error."""
    result.needs_order = True
    project, tokens = result.project, result.context.tokens
    settings = load_settings(project.files, "job", result.options.job_config, tokens, result.found)
    parents = {pipeline: set(own) for pipeline, own in result.graph.pipelines.items()}
    for environment in tokens.environments if isinstance(tokens, OpenTokens) else ():
        if not (graph := variants.graph_in(result, environment)):
            continue
        if not result.graph.cycles:
            result.found += checks.insisting_on_order(reads.cycles(graph))
        for pipeline in parents.keys() & graph.pipelines:
            parents[pipeline] |= graph.pipelines[pipeline] & parents.keys()
    if order.tangles(parents):
        if result.ok:
            result.found += jobs.refuse_cycles(parents)
        return {}
    flowgroups = [flowgroup for group in result.pipelines.values() for flowgroup in group]
    return jobs.plan_jobs(project.name, name, flowgroups, parents, settings, result.found)
