"""Says where the expanded values of a flowgroup came from, by reading back from their origins."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from lhp.expand.flowgroups import Draft, Entry
from lhp.expand.library import Library
from lhp.expand.tokens import REFERENCE, Tokens
from lhp.model import KeyPath, Note, Origin
from lhp.project.site import Site, dig, leaves

_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.S)
_JINJA_NAME = re.compile(r"""'[^']*'|"[^"]*"|[.|]\s*\w+|(\w+)""")


class Provenance:
    def __init__(self, entry: Entry, draft: Draft, library: Library, tokens: Tokens) -> None:
        self._files, self._tokens = library.project.files, tokens
        self._roles = dict.fromkeys(library.preset_files, "preset")
        self._roles |= dict.fromkeys(library.template_files.values(), "template")
        self._roles |= dict.fromkeys(library.project.blueprint_files, "blueprint")
        site = draft.site
        self._parameters: dict[str, Origin] = {}
        if name := site.data.get("use_template"):
            template = library.template(name, site.origin, []).site
            given = site.data.get("template_parameters", {})
            self._parameters = _bound(template, given, site.at("template_parameters"))
        self._variables: dict[str, Note] = {}
        if use := site.origin.via:
            at = Origin(use.file, use.document, ("parameters",) * (use.path == ("use_blueprint",)))
            blueprint = library.blueprint(entry.blueprint, use, [])
            for key, origin in _bound(blueprint, self._written(at) or {}, at).items():
                self._variables[key] = Note(f"blueprint parameter {key}", origin)
        for key in site.data.get("variables", ()):
            self._variables[key] = Note(f"variable {key}", site.at("variables", key))

    def of(self, site: Site, path: KeyPath) -> list[Note]:
        """The place of a value, then of all that was filled into it. A default has none."""
        if _nearest(site.data, path) is None:
            return []
        return self.at(site.at(*path))

    def at(self, origin: Origin) -> list[Note]:
        notes = [Note(self._roles.get(origin.file, "own file"), origin)]
        seen = set(notes)
        for note in notes:  # it grows, as one value refers to the next
            for inner in self._references(note.origin):
                if inner not in seen:
                    seen.add(inner)
                    notes.append(inner)
        return notes

    def _written(self, origin: Origin) -> Any:
        return _nearest(self._files.documents(origin.file)[origin.document], origin.path)

    def _references(self, origin: Origin) -> Iterator[Note]:
        values = (value for _, value in leaves(self._written(origin)))
        for text in (value for value in values if isinstance(value, str)):
            if self._roles.get(origin.file) == "template":
                for name in _JINJA_NAME.findall(" ".join(_JINJA.findall(text))):
                    if name in self._parameters:
                        yield Note(f"template parameter {name}", self._parameters[name])
                text = _JINJA.sub("", text)
            for sigil, reference in REFERENCE.findall(text):
                name = reference.partition("[")[0]
                if sigil == "%" and name in self._variables:
                    yield self._variables[name]
                elif name in self._tokens.origins:
                    yield Note(f"token {name}", self._tokens.origins[name])


def _bound(definition: Site, given: dict[str, Any], at: Origin) -> dict[str, Origin]:
    """Where each parameter of a template or blueprint got its value."""
    declared = enumerate(definition.data["parameters"])
    defaults = {p["name"]: definition.at("parameters", i, "default") for i, p in declared}
    return defaults | {name: at.at(name) for name, value in given.items() if value is not None}


def _nearest(data: Any, path: KeyPath) -> Any:
    """The value at a path, or the text on the way there that stands for a list or mapping."""
    for step in path:
        if isinstance(data, str):
            break
        if isinstance(data, dict) and step not in data:
            step = next((key for key in data if _may_become(key, str(step))), step)
        data = dig(data, (step,))
    return data


def _may_become(key: str, name: str) -> bool:
    """Whether filling in a key could give this name."""
    fixed = re.split(r"[$%]?\{.*\}", key)
    return len(fixed) == 2 and name.startswith(fixed[0]) and name.endswith(fixed[1])
