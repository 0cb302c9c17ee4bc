"""What a compilation is asked for, and what it gives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from lhp import checks
from lhp.codes import files, order
from lhp.diagnostics import has_errors, suggest
from lhp.emit.writer import Plan
from lhp.graph.link import Graph, Namespace
from lhp.kinds.build import Context
from lhp.model import Action, Diagnostic, Flowgroup, Record
from lhp.project.settings import Settings

Progress = Callable[[int, int], None]
"""Gets the number of files done, and of all."""
Edit = Callable[[Action], Action | None]
"""Gives what replaces an action, or None to leave it out."""


@dataclass(frozen=True)
class Options:
    env: str | None = "dev"
    """None leaves the tokens in names as they are written. Such a compilation has no code."""
    pipeline: str | None = None
    include_tests: bool = False
    sandbox: bool = False
    pipeline_config: str | None = None
    job_config: str | None = None
    output: str | None = None
    """The folder for the pipelines' code, by default `generated/<env>`."""
    bundle: bool = True
    job: bool = True
    code: bool = True
    """False checks everything and renders no Python."""
    format: bool = True
    details: bool = False
    """Keeps each action's settings in `Action.spec`. It turns off the cache and the workers."""
    cache: bool = True
    cache_folder: Path | None = None
    """One that exists, in place of `.lhp/cache`. Versions of a project may share it."""
    max_workers: int | None = None


class Finding(Record, frozen=True):
    pipeline: str
    """Empty if the problem keeps us from knowing."""
    diagnostic: Diagnostic


class Unit(Record, frozen=True):
    """All that one flowgroup file compiles to."""

    file: str
    flowgroups: tuple[Flowgroup, ...]
    findings: tuple[Finding, ...]
    incomplete: tuple[str, ...]
    """The pipelines of the flowgroups that failed. An empty name stands for any."""
    variants: dict[str, Unit] = {}
    """For a job without an environment: what it is in those in which it names other things."""


class Compilation:
    settings: Settings
    """The pipeline configuration."""

    def __init__(self, context: Context, options: Options, units: Sequence[Unit]) -> None:
        self.context, self.options, self.units = context, options, units
        self.project = context.project
        self._edits: list[Edit] = []
        self.flowgroups = self.flowgroups_of(units)
        self.plan = Plan()
        self.monitoring: list[Flowgroup] = []
        """The monitoring pipeline's flowgroups, which are in the plan but not in the graph."""
        self.needs_order = False
        """Set it where the order of the graph is acted on, so that each doubt is an error."""
        self.found: list[Diagnostic] = []
        """What the passes over the whole project find, besides the checks of the graph."""

    @property
    def actions(self) -> list[Action]:
        return [action for flowgroup in self.flowgroups for action in flowgroup.actions]

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.actions, self.namespaces())

    @cached_property
    def _checked(self) -> list[Diagnostic]:
        return checks.check(self.flowgroups, self.graph, self.incomplete)

    def edit_actions(self, edit: Edit) -> None:
        if any(edit(action) is not action for action in self.actions):
            for stale in ("pipelines", "graph", "_checked"):
                vars(self).pop(stale, None)
        self._edits.append(edit)
        self.flowgroups = self.flowgroups_of(self.units)

    def flowgroups_of(self, units: Iterable[Unit]) -> list[Flowgroup]:
        """With the edits that have been made to the actions."""
        groups = [flowgroup for unit in units for flowgroup in unit.flowgroups]
        for edit in self._edits:
            groups = [replace(f, actions=(*filter(None, map(edit, f.actions)),)) for f in groups]
        return groups

    @cached_property
    def pipelines(self) -> dict[str, list[Flowgroup]]:
        """The flowgroups that have code, by pipeline."""
        pipelines = defaultdict(list)
        for flowgroup in self.flowgroups:
            if flowgroup.actions:
                pipelines[flowgroup.pipeline].append(flowgroup)
        return dict(sorted(pipelines.items()))

    @property
    def chosen(self) -> list[str]:
        """The pipelines whose files are planned."""
        return [name for name in self.pipelines if self.options.pipeline in (None, name)]

    @cached_property
    def pipeline_names(self) -> set[str]:
        """Also those without code, such as one that has only tests."""
        return {flowgroup.pipeline for flowgroup in self.flowgroups} | self.incomplete - {""}

    @cached_property
    def incomplete(self) -> set[str]:
        failed = {pipeline for unit in self.units for pipeline in unit.incomplete}
        return failed | {f.pipeline for f in self.flowgroups} if "" in failed else failed

    def namespaces(self) -> dict[str, Namespace]:
        settings = {name: self.settings.site(name).data for name in self.pipelines}
        parts = {
            n: [own.get(key, "") for key in ("catalog", "schema")] for n, own in settings.items()
        }
        # A bundle's variable has a value that we never see.
        known = {n: ["" if "${var." in part else part for part in own] for n, own in parts.items()}
        return {name: (catalog, schema) for name, (catalog, schema) in known.items()}

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Each problem once, and under `Options.pipeline` none that only others have."""
        chosen = self.options.pipeline
        found = [*self.project.warnings, *self._about_the_whole()]
        found += (finding.diagnostic for unit in self.units for finding in unit.findings)
        found = list(dict.fromkeys(found + self._checked + self.found))
        if self.needs_order:
            found = checks.insisting_on_order(found)
        return self._only(chosen, found) if chosen else found

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)

    def _about_the_whole(self) -> list[Diagnostic]:
        chosen = self.options.pipeline
        if not self.pipeline_names and not self.incomplete:
            return [files.EMPTY_PROJECT(None)]
        if chosen and chosen not in self.pipeline_names and "" not in self.incomplete:
            suggestion = suggest(chosen, self.pipeline_names)
            return [order.UNKNOWN_PIPELINE(None, name=chosen, suggestion=suggestion)]
        return []

    def _only(self, pipeline: str, found: list[Diagnostic]) -> list[Diagnostic]:
        """Leaves out what concerns only the files of other pipelines."""
        others = set()
        for unit in self.units:
            named = {f.pipeline for f in unit.flowgroups} | set(unit.incomplete)
            if not named & {pipeline, ""}:
                others.add(unit.file)
        return [d for d in found if not _files_of(d) or not _files_of(d) <= others]


def _files_of(diagnostic: Diagnostic) -> set[str]:
    """The outermost file of each place that a diagnostic points at."""
    outermost = set()
    for origin in filter(None, (diagnostic.origin, *(note.origin for note in diagnostic.notes))):
        while origin.via:
            origin = origin.via
        outermost.add(origin.file)
    return outermost
