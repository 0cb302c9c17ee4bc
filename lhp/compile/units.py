"""Compiles each flowgroup file by itself, which lets the work be spread and cached."""

from __future__ import annotations

from functools import partial

from lhp.compile import cache, workers
from lhp.compile.result import Finding, Options, Progress, Unit
from lhp.diagnostics import Problem, has_errors
from lhp.expand import flowgroups
from lhp.expand.flowgroups import Draft, Entry
from lhp.expand.library import Library
from lhp.expand.tokens import OpenTokens
from lhp.kinds import build_action
from lhp.kinds.build import Build, Context, Script
from lhp.model import Action, Diagnostic, Flowgroup, Output
from lhp.project.site import Site, dig


def compile_all(context: Context, options: Options, progress: Progress | None) -> list[Unit]:
    library = Library(context.project)
    paths = context.project.flowgroup_files
    if options.details:
        return [compile_file(context, library, options, path) for path in paths]
    store = cache.Cache(context, library, options)
    units = store.fresh(paths)
    work = partial(store.entry_for, partial(compile_file, context, library, options))
    stale = [path for path in paths if path not in units]
    for done, entry in enumerate(workers.spread(work, stale, options.max_workers), 1):
        unit = store.keep(entry)
        units[unit.file] = unit
        if progress:
            progress(done, len(stale))
    store.save()
    return [units[path] for path in paths]


def compile_file(context: Context, library: Library, options: Options, path: str) -> Unit:
    """Each flowgroup goes from an `Entry`, as written, to a complete `Draft`, to its code."""
    tokens = context.tokens
    if isinstance(tokens, OpenTokens):
        tokens.was_specific = False
    found: list[Diagnostic] = []
    entries = flowgroups.entries_in(path, library, found)
    findings = [Finding("", diagnostic) for diagnostic in found]
    incomplete = {""} if has_errors(found) else set()
    compiled = []
    for entry in entries:
        found, pipeline = [], dig(entry.site.data, ("pipeline",))
        pipeline = str(pipeline) if isinstance(pipeline, str) and "{" not in pipeline else ""
        try:
            draft = flowgroups.open_draft(entry, tokens, found)
            pipeline = draft.pipeline
            flowgroups.add_actions(draft, library, found)
            compiled.append(compile_draft(context, options, draft, found))
        except Problem as problem:
            found += problem.diagnostics
        if found:
            findings += (Finding(pipeline, diagnostic) for diagnostic in found)
            incomplete |= {pipeline} if _hides_datasets(found, compiled, entry) else set()
    is_specific = isinstance(tokens, OpenTokens) and tokens.was_specific
    return Unit(path, tuple(compiled), tuple(findings), tuple(sorted(incomplete)), is_specific)


def _hides_datasets(found: list[Diagnostic], compiled: list[Flowgroup], entry: Entry) -> bool:
    """Whether the errors may have kept a view or table out of the graph."""
    if not has_errors(found):
        return False
    built = compiled and compiled[-1].origin is entry.site.origin
    return not built or any(not (action.output or action.kind) for action in compiled[-1].actions)


def compile_draft(
    context: Context, options: Options, draft: Draft, found: list[Diagnostic]
) -> Flowgroup:
    """Builds each action by its kind, and renders the file if all are sound."""
    script = Script(context, draft, found)
    builds: list[Build] = []
    actions: list[Action] = []
    for index, (site, parameters) in enumerate(draft.actions):
        try:
            if build := build_action(site, parameters, script):
                builds.append(build)
                actions.append(build.action())
        except Problem as problem:
            found += problem.diagnostics
            actions.append(_stand_in(draft, index, site))
    code = ""
    if builds and options.code and options.env and not has_errors(found):
        from lhp.emit.python import render_flowgroup

        code = render_flowgroup(
            script, builds, options.format and context.project.config["apply_formatting"]
        )
    modules = tuple(script.modules.values())
    origin = draft.site.origin
    return Flowgroup(
        draft.pipeline,
        draft.name,
        origin,
        tuple(actions),
        draft.job,
        draft.blueprint,
        code,
        modules,
    )


def _stand_in(draft: Draft, index: int, site: Site) -> Action:
    """A failed action still stands for its view, so that its readers are not reported too."""
    target = dig(site.data, ("target",))
    output = Output("view", str(target)) if isinstance(target, str) and "{" not in target else None
    return Action(draft.pipeline, draft.name, f"#{index}", "", site.origin, output)
