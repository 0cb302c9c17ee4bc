"""Compares what surrounds the tables: pipelines, their settings, and the jobs that run them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from lhp.compile.tables import TableCompilation
from lhp.diagnostics import Problem
from lhp.diff import effects, python, settings
from lhp.diff.blame import Blame
from lhp.diff.changes import Change, Place
from lhp.diff.effects import Risk
from lhp.diff.side import MATERIALIZED_VIEW, TEST, Side
from lhp.diff.tables import deletion
from lhp.diff.trace import Detail, digest
from lhp.kinds.build import project_path
from lhp.model import Origin
from lhp.project import yaml_reader
from lhp.project.resources import GENERATED_RESOURCES
from lhp.project.site import TextProblem, dig

_JOB_FILE = re.compile(rf"{GENERATED_RESOURCES}/.+\.(job|bundle)\.yml")
# The sections of lhp.yaml that reach the deployment without passing through an action.
_SECTIONS = ("event_log", "monitoring", "test_reporting", "uc_tagging", "wheel")
_OF_TABLE_CONFIGS = ("defaults", "notifications")
_MONITORING_STATE = ("catalog", "schema", "streaming_table", "checkpoint_path")
_DEFINES_TABLES = ("libraries", "filters")
_LOG_NAMES = ("catalog", "schema", "name_prefix", "name_suffix")
# These make monitoring's pipeline, views and job, which are compared like any others.
_COMPARED_ELSEWHERE = (
    "pipeline_name",
    "materialized_views",
    "enable_job_monitoring",
    "job_config_path",
)


def changes(blame: Blame, renamed: Mapping[str, str]) -> Iterator[Change]:
    old, new = blame.old, blame.new
    before, after = set(old.result.pipelines), set(new.result.pipelines)
    for name in sorted(after - before - set(renamed.values())):
        yield Change("the pipeline is added", effects.HARMLESS, name, "", _place(blame, new, name))
    # A pipeline with tables is reported with each of them.
    for name in sorted(before - after - {dataset.pipeline for dataset in old.datasets.values()}):
        summary = f"the pipeline '{name}' is removed"
        yield Change(summary, deletion(old, name), name, "", _place(blame, old, name))
    for name in sorted(before & after):
        yield from _settings(blame, name)
    yield from _edges(blame, renamed)
    yield from _jobs(blame)
    yield from _sections(blame)
    if old.bundle:
        details = (frozenset(side.bundle.details()) for side in (old, new))
        for detail, summary, effect in settings.changed_details(*details):
            side = new if new.bundle else old
            yield Change(summary, effect, places=blame.places(side.bundle.origin(detail.key), side))


def _place(blame: Blame, side: Side, pipeline: str) -> tuple[Place, ...]:
    return blame.places(side.result.pipelines[pipeline][0].origin.at("pipeline"), side)


def _settings(blame: Blame, pipeline: str) -> Iterator[Change]:
    sites = {side: side.result.settings.site(pipeline) for side in (blame.old, blame.new)}
    old, new = (frozenset(settings.pipeline_details(s.bundle.settings(pipeline))) for s in sites)
    for detail, summary, effect in settings.changed_details(old, new):
        own = [dataset for dataset in blame.new.datasets.values() if dataset.pipeline == pipeline]
        streams = any(dataset.kind not in (MATERIALIZED_VIEW, TEST) for dataset in own)
        # Where the schema is a bundle's variable, names are not completed, so none is seen to move.
        if detail.key in ("schema", "target") and any(
            not d.private and "." not in d.name for d in own
        ):
            effect = effects.OTHER_SCHEMA
        elif effect is effects.UNJUDGED and not streams and detail.key not in _DEFINES_TABLES:
            effect = effects.RECOMPUTED
        side = blame.new if detail in new else blame.old
        path = (detail.key,) if detail.key in sites[side].data else ("configuration", detail.key)
        hit: set[str] = set()
        for dataset in own if effect.risk is not Risk.SAFE else ():
            hit |= {blame.new.label(dataset), *blame.new.downstream(dataset)}
        places = blame.places(sites[side].at(*path), side)
        yield Change(summary, effect, pipeline, "", places, tuple(sorted(hit)))
    jobs = [{group.job for group in side.result.pipelines.get(pipeline, ())} for side in sites]
    if jobs[0] != jobs[1]:
        places = _place(blame, blame.new, pipeline)
        yield Change("the pipeline moves to another job", effects.HARMLESS, pipeline, "", places)


def _edges(blame: Blame, renamed: Mapping[str, str]) -> Iterator[Change]:
    old, new = _waits(blame.old), _waits(blame.new)
    old = {(renamed.get(c, c), renamed.get(p, p)): origin for (c, p), origin in old.items()}
    for child, parent in sorted(old.keys() ^ new.keys()):
        if all(child in side.result.pipelines for side in (blame.old, blame.new)):
            side, edges, verb = blame.new, new, "now waits"
            if (child, parent) in old:
                side, edges, verb = blame.old, old, "no longer waits"
            places = blame.places(edges[child, parent], side)
            summary = f"in the job, the pipeline {verb} for '{parent}'"
            yield Change(summary, effects.HARMLESS, child, "", places)


def _waits(side: Side) -> dict[tuple[str, str], Origin]:
    """Each edge between pipelines, with a read that makes it."""
    edges: dict[tuple[str, str], Origin] = {}
    for index, read, producers in side.graph.links:
        action = side.actions[index]
        for producer in side.graph.parents[index].intersection(producers):
            edge = action.pipeline, side.actions[producer].pipeline
            is_monitoring = action.origin.file == side.result.project.origin.file
            if edge[0] != edge[1] and edge not in edges and not is_monitoring:
                edges[edge] = action.origin_of(read)
    return edges


def _jobs(blame: Blame) -> Iterator[Change]:
    old, new = _job_settings(blame.old), _job_settings(blame.new)
    for key in sorted(old.keys() | new.keys()):
        side = blame.new if key in new else blame.old
        files, options = side.result.project.files, side.result.options
        file = options.job_config or files.find_yaml("config/job_config")
        places = blame.places(Origin(file) if file else side.result.project.origin, side)
        if key not in old:
            yield Change(f"the job '{key}' is added", effects.HARMLESS, places=places)
        elif key not in new:
            yield Change(f"the job '{key}' is removed", effects.JOB_REMOVED, places=places)
        elif keys := [k for k in {**old[key], **new[key]} if old[key].get(k) != new[key].get(k)]:
            summary = f"the job '{key}' changes its {', '.join(sorted(keys))}"
            yield Change(summary, effects.HARMLESS, places=places)


def _job_settings(side: Side) -> dict[str, dict[str, Any]]:
    """The jobs that `generate` would write, without their tasks, which follow from the edges."""
    jobs = {}
    for path, text in side.result.plan.files.items():
        if isinstance(text, str) and _JOB_FILE.fullmatch(path):
            document = yaml_reader.typed(yaml_reader.parse(text, path)[0])
            scope = ("targets", side.result.options.env or "", "resources", "jobs")
            for key, job in (dig(document, scope) or {}).items():
                jobs[key] = job | {"tasks": None}
    return jobs


def _sections(blame: Blame) -> Iterator[Change]:
    for section in (*_SECTIONS, *_OF_TABLE_CONFIGS):
        old, new = (frozenset(_section(side, section)) for side in (blame.old, blame.new))
        for detail, summary, effect in settings.changed_details(old, new):
            side = blame.new if detail in new else blame.old
            places = blame.places(side.result.project.origin.at(section, detail.key), side)
            if section in _SECTIONS and not (old and new):
                summary = f"`{section}` is {'added' if new else 'removed'}"
                yield Change(summary, effects.HARMLESS, places=places)
                break
            yield Change(summary, effect, places=places)


def _section(side: Side, section: str) -> Iterator[Detail]:
    result = side.result
    config = (
        result.config.settings if isinstance(result, TableCompilation) else result.project.config
    )
    is_monitored = dig(config, ("monitoring", "enabled"))
    for key, value in (config.get(section) or {}).items():
        if isinstance(value, str):
            with suppress(TextProblem):
                value = side.result.context.tokens.resolve(value, "free")
            with suppress(Problem):  # a file counts by what it holds
                if key == "config_file":
                    value = result.project.files.document(project_path(value))[0]
                elif key == "module_path":
                    value = python.meaning(result.project.files.text(project_path(value)))[0]
        effect = effects.UNJUDGED if section == "defaults" else effects.HARMLESS
        state = {"monitoring": _MONITORING_STATE, "event_log": _LOG_NAMES}.get(section, ())
        if is_monitored and key in state:
            effect = effects.MONITORING_MOVED
        if key not in _COMPARED_ELSEWHERE:
            yield Detail(f"`{section}.{key}`", effect, digest(value), key)
