"""Plans the files of `lhp dag`."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from lhp.checks import platform
from lhp.codes import expansion
from lhp.compile import workers
from lhp.compile.orchestration import planned_jobs
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem, suggest
from lhp.emit import drawings, markers, reports, yaml_text
from lhp.emit.writer import Sweep
from lhp.graph.link import Graph
from lhp.model import Action
from lhp.project.locate import Locator
from lhp.project.resources import GENERATED_RESOURCES


def plan_dag(
    result: Compilation,
    formats: Collection[str],
    folder: str,
    *,
    bundle_output: bool = False,
    job_name: str | None = None,
    blueprint: str | None = None,
    include_tests: bool = False,
    trust_depends_on: bool = False,
) -> list[list[str]]:
    """Plans the reports and, under `Options.job`, the jobs. Without errors, gives the stages."""
    known = {flowgroup.blueprint for flowgroup in result.flowgroups} - {""}
    if blueprint and blueprint not in known:
        suggestion = suggest(blueprint, known)
        raise Problem(expansion.UNKNOWN_BLUEPRINT(None, name=blueprint, suggestion=suggestion))
    if trust_depends_on:
        result.edit_actions(_trusting)
    drops_tests = result.options.job and not include_tests and not _tests_are_deployed(result)
    report = partial(_reports, result, formats, blueprint)
    count = workers.count(len(result.flowgroups), result.options.max_workers)
    with workers.aside(report, count) as reported:
        if drops_tests:
            result.edit_actions(lambda action: None if action.is_test else action)
        if result.options.job:
            _plan_jobs(result, job_name, "resources" if bundle_output else folder)
            if bundle_output:
                result.plan.sweeps.append(Sweep(GENERATED_RESOURCES, r".+\.job\.yml", depth=1))
        files, stages = reported() if result.ok else ({}, [])
    result.plan.files = {f"{folder}/{n}": text for n, text in files.items()} | result.plan.files
    return stages


def _reports(
    result: Compilation, formats: Collection[str], blueprint: str | None
) -> tuple[dict[str, str], list[list[str]]]:
    """The files by name, and the stages."""
    graph = _chosen(result, blueprint)
    report = reports.summary(graph, Locator(result.project.files))
    files = {}
    if "text" in formats:
        files["pipeline_dependencies.txt"] = reports.as_text(report)
    if "json" in formats:
        files["pipeline_dependencies.json"] = drawings.json_text(report)
    if "dot" in formats:
        files |= reports.as_dots(graph, report)
    return files, report["execution_stages"]


def _trusting(action: Action) -> Action:
    if not any(read.role == "declared" for read in action.reads):
        return action
    return replace(action, reads=tuple(read for read in action.reads if read.role != "code"))


def _tests_are_deployed(result: Compilation) -> bool:
    """Whether `generate` has written a pipeline of tests alone, which the job must then run."""
    files = result.project.files.walk(GENERATED_RESOURCES)
    return any(
        re.fullmatch(rf"{GENERATED_RESOURCES}/{re.escape(name)}(\.[^.]+)?\.pipeline\.yml", path)
        for name, flowgroups in result.pipelines.items()
        if all(action.is_test for flowgroup in flowgroups for action in flowgroup.actions)
        for path in files
    )


def _chosen(result: Compilation, blueprint: str | None) -> Graph:
    pipeline = result.options.pipeline
    if not pipeline and not blueprint:
        return result.graph
    chosen = [
        f
        for f in result.flowgroups
        if pipeline in (None, f.pipeline) and blueprint in (None, f.blueprint)
    ]
    return Graph(
        [action for flowgroup in chosen for action in flowgroup.actions], result.namespaces()
    )


def _plan_jobs(result: Compilation, name: str | None, folder: str) -> None:
    if name:
        result.found += platform.usable_key(name, None)
    for key, job in planned_jobs(result, name).items():
        file = f"{key}.job.yml"
        text = markers.header(file) + yaml_text.dump({"resources": {"jobs": {key: job}}})
        result.plan.files[f"{folder}/{file}"] = text
