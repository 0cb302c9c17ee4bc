"""Data together with where each part of it was written."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, Protocol

from lhp.diagnostics import Problem, Rule
from lhp.model import Diagnostic, KeyPath, Note, Origin, Record

TextKind = Literal["name", "free", "sql", "setting", "raw"]
_TOKEN_NAME = re.compile(r"\{([\w.-]+)")


class Resolver(Protocol):
    """Fills in the tokens of one environment."""

    origins: dict[str, Origin]

    def resolve(self, text: str, kind: TextKind) -> Any:
        """Raises `TextProblem`."""


class TextProblem(Exception):
    """A problem in text whose place only the caller knows."""

    def __init__(self, rule: Rule, line: int = 0, /, **words: object) -> None:
        self.rule, self.line, self.words = rule, line, words

    def at(self, origin: Origin) -> Problem:
        return Problem(self.rule(origin.at(line=self.line), (), **self.words))


class Layer(Record, frozen=True):
    """Values that were merged into a site at `section`, such as those of a preset."""

    section: KeyPath
    data: Any
    origin: Origin


class Site(Record, frozen=True):
    data: Any
    origin: Origin
    tokens: Resolver | None = None
    layers: tuple[Layer, ...] = ()
    """Where merged data came from, the strongest first."""

    def at(self, *path: str | int, line: int = 0) -> Origin:
        for layer in self.layers:
            inner = path[len(layer.section) :]
            if path[: len(layer.section)] == layer.section and dig(layer.data, inner) is not None:
                return layer.origin.at(*inner, line=line)
        return self.origin.at(*path, line=line)

    def diagnose(self, rule: Rule, *path: str | int, line: int = 0, **words: object) -> Diagnostic:
        """A diagnostic at a key, which also points at the tokens in its value."""
        value = dig(self.data, path)
        notes = []
        if self.tokens and isinstance(value, str) and not line:
            origins = self.tokens.origins
            used = [name for name in dict.fromkeys(_TOKEN_NAME.findall(value)) if name in origins]
            notes = [Note(f"'{name}' is defined here", origins[name]) for name in used]
        return rule(self.at(*path, line=line), notes, **words)


def dig(data: Any, path: KeyPath) -> Any:
    """The value at a path, or None."""
    for step in path:
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            return None
    return data


def merged(base: Any, override: Any) -> Any:
    """Mappings are merged by key; anything else is replaced."""
    if isinstance(base, dict) and isinstance(override, dict):
        return base | {k: merged(base[k], v) if k in base else v for k, v in override.items()}
    return override


def last_key(path: Sequence[str | int]) -> str:
    """What a message calls the value at a path."""
    return next((step for step in reversed(path) if isinstance(step, str)), "the document")


def leaves(data: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Each value that holds no other, with its path."""
    if data and isinstance(data, dict | list):
        for step, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(item, (*path, step))
    else:
        yield path, data
