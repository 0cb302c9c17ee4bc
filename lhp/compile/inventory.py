"""What a project holds, for people to look at. Nothing here is linked or checked as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lhp.codes import starter as codes
from lhp.diagnostics import Problem, collecting, has_errors, suggest
from lhp.expand import flowgroups
from lhp.expand.flowgroups import Draft, Entry
from lhp.expand.library import Library
from lhp.expand.provenance import Provenance
from lhp.expand.tokens import Tokens
from lhp.kinds import fill_build, open_build
from lhp.kinds.build import Context, Script
from lhp.model import Diagnostic, KeyPath, Note, Origin
from lhp.project.site import Site, dig, leaves

_ENVELOPE = ("pipeline", "flowgroup", "description", "job_name")


@dataclass(frozen=True)
class Expanded:
    """A flowgroup that needs no template, preset, blueprint or token."""

    data: dict[str, Any]
    origin: Origin
    sources: dict[KeyPath, list[Note]]
    """For each single value, where it came from. The list is empty for a default."""


def drafts(
    library: Library, tokens: Tokens, found: list[Diagnostic]
) -> Iterator[tuple[Entry, Draft]]:
    """Each flowgroup whose names can be read, without its actions."""
    for path in library.project.flowgroup_files:
        for entry in flowgroups.entries_in(path, library, found):
            with collecting(found):
                yield entry, flowgroups.open_draft(entry, tokens, found)


def expand(context: Context, name: str, pipeline: str | None = None) -> list[Expanded]:
    """The flowgroups of that name, or else those of the pipeline of that name."""
    library, elsewhere = Library(context.project), list[Diagnostic]()
    known = [
        (entry, draft)
        for entry, draft in drafts(library, context.tokens, elsewhere)
        if pipeline in (None, draft.pipeline)
    ]
    chosen = [pair for pair in known if pair[1].name == name]
    chosen = chosen or [pair for pair in known if pair[1].pipeline == name]
    if not chosen:
        names = {word for _, draft in known for word in (draft.name, draft.pipeline)}
        unknown = codes.UNKNOWN_FLOWGROUP(
            None, name=f"{pipeline}/{name}" if pipeline else name, suggestion=suggest(name, names)
        )
        # One of the files that cannot be read may hold it.
        raise Problem(*(d for d in elsewhere if d.severity == "error"), unknown)
    return [_expanded(context, library, entry, draft) for entry, draft in chosen]


def _expanded(context: Context, library: Library, entry: Entry, draft: Draft) -> Expanded:
    found: list[Diagnostic] = []
    flowgroups.add_actions(draft, library, found)
    script, actions = Script(context, draft, found), []
    for site, parameters in draft.actions:
        with collecting(found):
            if build := open_build(site, parameters, script):
                fill_build(build)
                actions.append((site, _in_order(build.spec, site)))
    if has_errors(found):
        raise Problem(*found)

    provenance = Provenance(entry, draft, library, context.tokens)
    data = {key: draft.site.data[key] for key in _ENVELOPE if key in draft.site.data}
    sources: dict[KeyPath, list[Note]] = {(k,): provenance.of(draft.site, (k,)) for k in data}
    for index, (column, origin) in enumerate(draft.selected_metadata().items()):
        data.setdefault("operational_metadata", []).append(column)
        sources["operational_metadata", index] = provenance.at(origin)
    data["actions"] = [spec for _, spec in actions]
    for index, (site, spec) in enumerate(actions):
        sources |= {
            ("actions", index, *path): provenance.of(site, path) for path, _ in leaves(spec)
        }
    return Expanded(data, draft.site.origin, sources)


def _in_order(spec: Any, site: Site, path: KeyPath = ()) -> Any:
    """The action's keys as they were written, then those of presets, then the defaults."""
    written = dig(site.data, path)
    if not isinstance(spec, dict) or not isinstance(written, dict):
        return spec
    keys = sorted(written, key=lambda key: site.at(*path, key).file != site.origin.file)
    return {k: _in_order(spec[k], site, (*path, k)) for k in (*keys, *spec) if k in spec}
