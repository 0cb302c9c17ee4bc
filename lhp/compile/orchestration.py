"""Decides whether a job is written, where, and from which edges."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from lhp import checks
from lhp.checks import reads
from lhp.compile import units
from lhp.compile.result import Compilation, Unit
from lhp.emit import bundle, jobs
from lhp.emit.writer import Sweep
from lhp.expand.tokens import OpenTokens, Tokens
from lhp.graph import order
from lhp.graph.link import Graph
from lhp.kinds.build import Context
from lhp.model import Action
from lhp.names import canonical
from lhp.project.resources import GENERATED_RESOURCES, own_jobs, pipeline_key
from lhp.project.settings import load_settings
from lhp.project.site import TextProblem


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
        if not (graph := _graph_in(result, environment)):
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


def _graph_in(result: Compilation, tokens: Tokens) -> Graph | None:
    """The graph in one environment, from a compilation for none. None if it is the same."""

    @cache
    def filled(text: str) -> str:
        try:
            return str(tokens.resolve(text, "free")) if "{" in text else text
        except TextProblem:
            return text

    def spell(name: str) -> str:
        # Many tables share what comes before their own name.
        head, brace, tail = name.rpartition("}")
        return canonical(filled(head + brace) + tail)

    def named(unit: Unit) -> list[list[str]]:
        actions = (action for flowgroup in unit.flowgroups for action in flowgroup.actions)
        return [[action.pipeline, *map(spell, _names(action))] for action in actions]

    own = {unit.file: unit for unit in result.units}
    context = Context(result.project, tokens, result.options.include_tests)
    options = replace(result.options, env=tokens.env, code=False, cache=False)
    specific = [unit.file for unit in result.units if unit.is_specific]
    compiled = units.compile_all(context, options, specific)
    changed = {unit.file: unit for unit in compiled if named(unit) != named(own[unit.file])}
    if not changed and result.graph.holds_when_spelt(spell):
        return None
    groups = (flowgroup for unit in (own | changed).values() for flowgroup in unit.flowgroups)
    return Graph([a for group in groups for a in group.actions], result.namespaces(), spell)


def _names(action: Action) -> list[str]:
    made = (action.output.name, action.output.table) if action.output else ()
    return [*made, *action.side_tables, "", *(read.name for read in action.reads)]
