"""Compiles each flowgroup file by itself, which lets the work be spread and cached."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec import Struct, field
from msgspec.structs import replace

from lhp.compile import cache, variants
from lhp.compile.result import Finding, Options, Unit
from lhp.diagnostics import Problem, collecting, has_errors
from lhp.expand import flowgroups
from lhp.expand.flowgroups import Draft, Entry
from lhp.expand.library import Library
from lhp.expand.tokens import Tokens
from lhp.kinds import fill_build, open_build
from lhp.kinds.build import Build, Context, Script
from lhp.model import Action, Diagnostic, Flowgroup, Output
from lhp.project.site import Site, dig

_Steps = Iterator[None]
"""Work that pauses after each step."""


class _Work(Struct):
    """One flowgroup on its way from an `Entry`, as written, to a complete `Draft`, to its code."""

    pipeline: str
    found: list[Diagnostic] = []
    script: Script | None = None
    """None if it could not be expanded."""
    builds: list[Build] = []
    actions: list[Action] = []
    code: str = ""

    def flowgroup(self) -> Flowgroup:
        assert self.script
        draft, modules = self.script.draft, tuple(self.script.modules.values())
        where = draft.pipeline, draft.name, draft.site.origin
        return Flowgroup(
            *where, tuple(self.actions), draft.job, draft.blueprint, self.code, modules
        )

    @property
    def hides_datasets(self) -> bool:
        """Whether errors may have kept a view or table out of the graph."""
        is_whole = self.script and all(action.output or action.kind for action in self.actions)
        return not is_whole and has_errors(self.found)


class _File(Struct):
    path: str
    seen: set[str] = set()
    is_specific: bool = False
    """Whether it took the value of a token on which the environments differ."""
    own: _Work = field(default_factory=lambda: _Work(""))
    """Holds the problems that belong to no flowgroup."""
    works: list[_Work] = []
    variants: list[tuple[Tokens, cache.Compiled]] = []
    """If it is specific, what each environment makes of it."""

    def compiled(self) -> cache.Compiled:
        works = (self.own, *self.works)
        unit = Unit(
            self.path,
            tuple([work.flowgroup() for work in works if work.script]),
            tuple([Finding(work.pipeline, d) for work in works for d in work.found]),
            tuple(sorted({work.pipeline for work in works if work.found and work.hides_datasets})),
        )
        queries = {k: v for work in works if work.script for k, v in work.script.queries.items()}
        for tokens, variant in self.variants:
            self.seen |= variant.seen
            queries |= variant.queries
            if variants.differs(variant.unit, unit, tokens):
                unit = replace(unit, variants=unit.variants | {tokens.env: variant.unit})
        return cache.Compiled(unit, self.seen, queries)


def compile_files(
    context: Context, library: Library, options: Options, paths: Sequence[str]
) -> list[cache.Compiled]:
    files = [_File(path) for path in paths]
    _take_turns(context, [(file, _read(file, context, library)) for file in files])
    for stage in (_build, _render):
        _take_turns(context, [(f, stage(work, options)) for f in files for work in f.works])
    specific = {file.path: file for file in files if file.is_specific and options.job}
    for own in context.environments if specific else ():
        for variant in compile_files(own, library, options, list(specific)):
            specific[variant.unit.file].variants.append((own.tokens, variant))
    return [file.compiled() for file in files]


def compile_draft(
    context: Context, options: Options, draft: Draft, found: list[Diagnostic]
) -> Flowgroup:
    """For a flowgroup that is in no file."""
    work = _Work(draft.pipeline, found, Script(context, draft, found))
    _take_turns(context, [(_File(""), chain(_build(work, options), _render(work, options)))])
    return work.flowgroup()


def _take_turns(context: Context, tasks: list[tuple[_File, _Steps]]) -> None:
    """All tasks take one step before any takes the next.

    Files that lie together are alike, so each step's code stays in the processor's caches.
    """
    files, tokens = context.project.files, context.tokens
    while tasks:
        unfinished = []
        for file, steps in tasks:
            files.seen, tokens.was_specific = file.seen, file.is_specific
            if next(steps, True) is None:
                unfinished.append((file, steps))
            file.is_specific = tokens.was_specific
        tasks = unfinished
    files.seen = set()


def _read(file: _File, context: Context, library: Library) -> _Steps:
    entries = flowgroups.entries_in(file.path, library, file.own.found)
    yield
    file.works = [_expanded(context, library, entry) for entry in entries]


def _expanded(context: Context, library: Library, entry: Entry) -> _Work:
    named = dig(entry.site.data, ("pipeline",))
    work = _Work(str(named) if isinstance(named, str) and "{" not in named else "")
    try:
        draft = flowgroups.open_draft(entry, context.tokens, work.found)
        work.pipeline = draft.pipeline
        flowgroups.add_actions(draft, library, work.found)
        work.script = Script(context, draft, work.found)
    except Problem as problem:
        work.found += problem.diagnostics
    return work


def _build(work: _Work, options: Options) -> _Steps:
    if not (script := work.script):
        return
    for index, (site, parameters) in enumerate(script.draft.actions):
        try:
            if build := open_build(site, parameters, script):
                yield
                work.actions.append(fill_build(build))
                work.builds.append(build)
                yield
        except Problem as problem:
            work.found += problem.diagnostics
            work.actions.append(_stand_in(script.draft, index, site))


def _render(work: _Work, options: Options) -> _Steps:
    script = work.script
    if not (script and work.builds and options.code and options.env) or has_errors(work.found):
        return
    from lhp.emit import python

    use_black = options.format and script.context.project.config["apply_formatting"]
    with collecting(work.found):
        codes = []
        for build in work.builds:
            codes.append(python.render_action(build, use_black))
            yield
        work.code = python.render_flowgroup(script, work.builds, codes, use_black)


def _stand_in(draft: Draft, index: int, site: Site) -> Action:
    """A failed action still stands for its view, so that its readers are not reported too."""
    target = dig(site.data, ("target",))
    output = Output("view", str(target)) if isinstance(target, str) and "{" not in target else None
    return Action(draft.pipeline, draft.name, f"#{index}", "", site.origin, output)
