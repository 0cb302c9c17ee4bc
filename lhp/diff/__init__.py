"""Says what a change will do to the deployed pipelines, before it is deployed.

    report = compare(Path("shop"), "main", Options(env="prod"))
    for change in report.changes:
        print(change.effect.risk.label, change.table, change.summary)

Both functions raise `Problem` for a bad ref, and for errors in the work tree's project.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lhp.checks import doubts_in
from lhp.codes import diff as codes
from lhp.codes import files, order
from lhp.compile import analyse
from lhp.compile.result import Options, Progress
from lhp.compile.tables import TableCompilation
from lhp.diagnostics import Problem, suggest
from lhp.diff import effects, pipelines
from lhp.diff.blame import Blame
from lhp.diff.changes import Change, Report
from lhp.diff.effects import Risk
from lhp.diff.git import Commit
from lhp.diff.side import Side
from lhp.diff.tables import Tables
from lhp.diff.trace import Trace
from lhp.diff.versions import Subject, compiled_at
from lhp.graph.levels import nodes_at
from lhp.model import Action
from lhp.project.layout import Project

__all__ = ["Change", "Report", "Risk", "changed_tables", "compare"]

# These errors follow from the very changes that are to be reported.
_HIDE_NOTHING = {
    f"LHP-{rule.code}" for rule in (files.EMPTY_PROJECT, codes.PIPELINE_GONE, codes.REVERSED_EDGE)
}


def compare(
    root: Path,
    ref: str,
    options: Options,
    config: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Compares the work tree with a commit. `config` is the path of a table config in `root`."""
    return _compare(Subject(root, options, config and Path(config).name), ref, progress)[0]


def changed_tables(root: Path, ref: str, options: Options, config: str | None = None) -> set[str]:
    """The work tree's tables that are new or changed, by the names that `lhp.graph.levels` has.

    Without an environment, a change in any of them counts.
    """
    options = replace(options, bundle=False, code=False, cache=False)
    envs = [options.env or "dev"]
    if not options.env and not config:
        envs = sorted(Project.load(root).environments) or envs
    changed: set[tuple[str, str, str]] = set()
    for env in envs:
        subject = Subject(root, replace(options, env=env), config and Path(config).name)
        report, side = _compare(subject, ref, None)
        changed.update(_identity(side.actions[index]) for index in _writers(report, side))
    is_alike = config or (options.env and not options.sandbox)
    graph = side.graph if is_alike else analyse(root, options).graph
    nodes = nodes_at(graph, temporary=True)
    hit = {index for index, action in enumerate(graph.actions) if _identity(action) in changed}
    # Where a temporary table is looked through like a view, its readers stand for it.
    names = {name for name, node in nodes_at(graph).items() if hit.intersection(node.views)}
    return names | {name for name, node in nodes.items() if hit.intersection(node.actions)}


def _identity(action: Action) -> tuple[str, str, str]:
    return action.pipeline, action.flowgroup, action.name


def _writers(report: Report, side: Side) -> Iterator[int]:
    tables = {(c.new_pipeline or c.pipeline, c.new_table or c.table) for c in report.changes}
    whole = {c.pipeline for c in report.changes if not c.table and c.effect != effects.HARMLESS}
    for dataset in side.datasets.values():
        if (dataset.pipeline, side.label(dataset)) in tables or dataset.pipeline in whole:
            yield from dataset.writers


def _compare(subject: Subject, ref: str, progress: Progress | None) -> tuple[Report, Side]:
    commit = Commit.find(subject.root, ref)
    # With a cache of its own, a file that is the same on both sides is compiled once.
    with TemporaryDirectory(prefix="lhp-diff-") as folder:
        options = replace(subject.options, cache=True, cache_folder=Path(folder))
        return _against(commit, replace(subject, options=options), progress)


def _against(commit: Commit, subject: Subject, progress: Progress | None) -> tuple[Report, Side]:
    ref, current = commit.ref, subject.compile(progress)
    diagnostics = current.diagnostics
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    problems = [*doubts_in(diagnostics), *(d for d in errors if d.code in _HIDE_NOTHING)]
    if not set(errors) <= set(problems):
        raise Problem(*errors)
    with compiled_at(commit, subject, current) as former:
        traces: dict[bytes, Trace] = {}
        blame = Blame(Side(former, traces), Side(current, traces))
        tables = Tables(blame)
        changes = [*_errors_before(blame, ref), *tables.changes()]
        changes += pipelines.changes(blame, tables.renamed_pipelines)
    if chosen := subject.options.pipeline:
        if chosen not in (known := former.pipeline_names | current.pipeline_names):
            suggestion = suggest(chosen, known)
            raise Problem(order.UNKNOWN_PIPELINE(None, name=chosen, suggestion=suggestion))
        changes = [c for c in changes if c.pipeline in ("", chosen) or c.new_pipeline == chosen]
    changes.sort(key=lambda c: (-c.effect.risk, c.pipeline, c.table, c.summary))
    return Report(ref, commit.id, changes, problems), blame.new


def _errors_before(blame: Blame, ref: str) -> Iterator[Change]:
    """Only errors that hide part of the old project count. The rest of it is compared as usual."""
    result = blame.old.result
    found = [(f.pipeline, f.diagnostic) for unit in result.units for f in unit.findings]
    if not result.settings.complete or isinstance(result, TableCompilation):
        found += [("", diagnostic) for diagnostic in result.found]
    if not result.units and not found:
        summary = f"the project or its environment is new since {ref}"
        origin = blame.new.result.project.origin
        yield Change(summary, effects.HARMLESS, places=blame.places(origin, blame.new))
    errors = {pipeline: d for pipeline, d in reversed(found) if d.severity == "error"}
    for pipeline, error in errors.items():
        summary = f"the project has an error at {ref}: {error.message}"
        places = blame.places(error.origin, blame.old)
        yield Change(summary, effects.BROKEN_BEFORE, pipeline, "", places)
