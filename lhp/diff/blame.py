"""Finds the file and line in which a change was written: a flowgroup, template, preset or token."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from msgspec.structs import replace

from lhp.diagnostics import Problem
from lhp.diff.changes import Place
from lhp.diff.side import Side
from lhp.diff.sql import words
from lhp.expand import flowgroups
from lhp.expand.library import Library
from lhp.expand.tokens import REFERENCE
from lhp.kinds.build import project_path
from lhp.model import Action, Flowgroup, KeyPath, Origin
from lhp.project.locate import RECENT_FILES, Locator
from lhp.project.site import Site, TextProblem, dig

_FILE_SUFFIXES = (".sql", ".py", ".ddl", ".yaml", ".yml", ".json")


class Blame:
    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old, new
        self._locators = {
            side: Locator(side.result.project.files, file_by_file=True) for side in (old, new)
        }
        self._library = Library(new.result.project)
        self._sites_in = lru_cache(RECENT_FILES)(lambda f: {s.origin: s for s in self._expand(f)})

    def places(self, origin: Origin | None, side: Side, label: str = "") -> tuple[Place, ...]:
        """An origin, and the uses through which it is reached."""
        places = []
        while origin:
            line = self._locators[side].locate(origin).line
            places.append(Place(origin.file, line, side is self.old, label))
            origin, label = origin.via, "used here"
        return tuple(places)

    def of(self, old: Action | None, new: Action, key: str = "") -> tuple[Place, ...]:
        """Where two versions of an action differ. Of several places, one at `key` is preferred."""
        if old is None:
            return self.places(new.origin, self.new)
        paths = sorted(self._differences(old.spec, new.spec), key=lambda path: not _has(path, key))
        if not paths:
            return self.places(self._elsewhere(old, new) or new.origin, self.new)
        site, path = self._site(new.origin) or Site(new.spec, new.origin), paths[0]
        before, after = dig(old.spec, path), dig(new.spec, path)
        if before == after:
            return self._in_file(after, site.at(*path))
        is_block = isinstance(after, str) and "\n" in after.strip()
        origin = site.at(*path, line=_first_change(str(before), after) if is_block else 0)
        return self.places(origin, self.new) + self._tokens_in(str(dig(site.data, path)))

    def _in_file(self, path: str, used_at: Origin) -> tuple[Place, ...]:
        """The first line that differs in a file which both versions name, or whose token does."""
        before, after = self._file(self.old, path), self._file(self.new, path)
        if before != after:
            line = _first_change(before, after)
        else:
            lines = enumerate(after.split("\n"), 1)
            line = next((number for number, text in lines if self._tokens_in(text)), 1)
        origin = Origin(project_path(path), line=line, via=used_at)
        return self.places(origin, self.new) + self._tokens_in(after)

    def _elsewhere(self, old: Action, new: Action) -> Origin | None:
        """What an action uses without naming its file: a metadata column, or an imported module."""
        before = dict(old.spec["resolved"].get("metadata", ()))
        for name, code in new.spec["resolved"].get("metadata", ()):
            if before.get(name, code) != code:
                columns = self.new.result.project.origin.at("operational_metadata", "columns")
                return replace(columns.at(name, "expression"), via=new.origin)
        texts = {module.path: module.text for module in self.old.modules(old)}
        for module in self.new.modules(new):
            if (text := texts.get(module.path, "")) != module.text:
                line = _first_change(text, module.text)
                return Origin(module.origin.file, line=line, via=new.origin)
        return None

    def _differences(self, old: Any, new: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
        if isinstance(new, dict) and isinstance(old := old or {}, dict):
            for key in {**new, **old}:
                if path or key not in ("resolved", "name", "target"):
                    yield from self._differences(old.get(key), new.get(key), (*path, key))
        elif old != new:
            yield path
        elif isinstance(new, str) and new.lower().endswith(_FILE_SUFFIXES) and "\n" not in new:
            text = self._file(self.new, new)
            if text != self._file(self.old, new) or self._tokens_in(text):
                yield path

    @staticmethod
    def _file(side: Side, path: str) -> str:
        with suppress(Problem):
            return side.result.project.files.text(project_path(path))
        return ""

    def of_pipeline(self, flowgroup: Flowgroup) -> tuple[Place, ...]:
        site = self._site(flowgroup.origin)
        origin = site.at("pipeline") if site else flowgroup.origin.at("pipeline_name")
        return self.places(origin, self.new)

    def _site(self, origin: Origin) -> Site | None:
        """Only expanding the file again tells which values a preset or a list gave."""
        outermost = origin
        while outermost.via:
            outermost = outermost.via
        # Monitoring's actions, and those of a table config, are written in the main file.
        if outermost.file == self.new.result.project.origin.file:
            return None
        return self._sites_in(outermost.file).get(origin)

    def _expand(self, file: str) -> Iterator[Site]:
        context = self.new.result.context
        for index, document in enumerate(context.project.files.documents(file)):
            if not document:
                continue
            for entry in flowgroups.entries(document, Origin(file, index), self._library, []):
                draft = flowgroups.open_draft(entry, context.tokens, [])
                flowgroups.add_actions(draft, self._library, [])
                yield draft.site
                yield from (site for site, _ in draft.actions)

    @cached_property
    def _changed_tokens(self) -> dict[str, Origin]:
        def value(side: Side, name: str) -> object:
            with suppress(TextProblem):
                return side.result.context.tokens.resolve(f"${{{name}}}", "free")
            return None

        origins = self.new.result.context.tokens.origins
        return {n: o for n, o in origins.items() if value(self.old, n) != value(self.new, n)}

    def _tokens_in(self, text: str) -> tuple[Place, ...]:
        used = dict.fromkeys(name.partition("[")[0] for _, name in REFERENCE.findall(text))
        return tuple(
            place
            for name in used
            if name in self._changed_tokens
            for place in self.places(self._changed_tokens[name], self.new, f"'{name}' changes here")
        )


def _has(path: KeyPath, key: str) -> bool:
    return bool(key) and any(key.lower() in str(step).lower() for step in path)


def _first_change(old: str, new: str) -> int:
    """The first line that is new, not counting its layout."""
    known = set(old.split("\n"))
    lines = [(n, line) for n, line in enumerate(new.split("\n"), 1) if line not in known]
    forms = set(map(words, known)) | {words("")} if len(lines) > 1 else set()
    return next((n for n, line in lines if words(line) not in forms), lines[0][0] if lines else 1)
