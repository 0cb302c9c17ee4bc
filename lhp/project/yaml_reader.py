"""YAML to plain data, with scalars kept as they were typed."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from inspect import signature
from operator import attrgetter
from typing import Any, TypeVar

import yaml
from msgspec import defstruct

from lhp.codes import files as codes
from lhp.diagnostics import Problem
from lhp.model import Origin

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000

_RESOLVERS = yaml.SafeLoader.yaml_implicit_resolvers
_STR = "tag:yaml.org,2002:str"
_ESCAPE = re.compile(r"\\\\|(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})", re.I)
_NO_KEY: Any = object()
_LIBYAML: Any = import_module("yaml._yaml")
_EVENTS = {
    f"{kind}Event": getattr(yaml, f"{kind}Event")
    for kind in ("Scalar", "Alias", "MappingStart", "MappingEnd", "SequenceStart", "SequenceEnd")
}
_LIGHT_EVENTS = {
    name: defstruct(name, [*signature(kind).parameters], gc=False) for name, kind in _EVENTS.items()
}

Result = TypeVar("Result")


class Scalar(str):
    """Unquoted text that YAML reads as a number, flag or date. The schema decides which counts."""

    value: Any


def typed(value: Any) -> Any:
    """The data as PyYAML would have read it."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    return value.value if isinstance(value, Scalar) else value


@cache
def _plain(text: str) -> str | None:
    for tag, pattern in _RESOLVERS.get(text[:1], ()):
        if pattern.match(text):
            try:
                value = yaml.CSafeLoader("").construct_object(yaml.ScalarNode(tag, text))
            except (ValueError, yaml.YAMLError):  # such as 2024-13-45
                return text
            if value is None:
                return None
            scalar = Scalar(text)
            scalar.value = value
            return scalar
    return text


def parse(text: str, file: str) -> list[Any]:
    """Each document of a file; an empty one is None. Keys are always text."""
    if file.lower().endswith(".json"):  # JSON escapes an emoji as a pair, which YAML refuses
        text = _ESCAPE.sub(
            lambda match: json.loads(f'"{match[1]}"') if match[1] else match[0], text
        )
    try:
        return from_events(text, _Builder(file).build)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = mark.line + 1 if mark else 1
        reason = " ".join(filter(None, (error.problem, error.context)))
        advice = _advice(text.split("\n")[max(0, line - 2) : line])
        raise Problem(
            codes.BAD_YAML(Origin(file, line=line), reason=reason, advice=advice)
        ) from None
    except yaml.reader.ReaderError as error:
        origin = Origin(file, line=text.encode()[: error.position].count(b"\n") + 1)
        advice = "Remove the invisible character, and save the file as UTF-8."
        raise Problem(codes.BAD_YAML(origin, reason=error.reason, advice=advice)) from None


def from_events(text: str, build: Callable[[Iterator[Any]], Result]) -> Result:
    """Meanwhile PyYAML's parser makes structs for its events, which saves a quarter of the time.

    Those classes are global, so they stay as they are where another thread might notice.
    """
    if threading.active_count() == 1:
        vars(_LIBYAML).update(_LIGHT_EVENTS)
    try:
        return build(iter(_LIBYAML.CParser(text).get_event, None))
    finally:
        vars(_LIBYAML).update(_EVENTS)


def _advice(lines: list[str]) -> str:
    """The parser may notice a fault only on the line after it, so this gets both."""
    if any("\t" in line for line in lines):
        return "Indent with spaces; YAML does not allow tabs."
    if any("\N{NO-BREAK SPACE}" in line for line in lines):
        return "This line or the one before holds a no-break space. Replace it with a plain one."
    if any(line.startswith(("<<<<<<<", "=======", ">>>>>>>")) for line in lines):
        return "Resolve the merge conflict."
    if any(line.startswith("```") for line in lines):
        return "Remove the Markdown fence."
    return "Check the indentation, and quote a value that holds ': ' or starts with {, %, * or `."


class _Builder:
    """Builds from the parser's events, which is three times as fast as PyYAML's own way."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.anchors: dict[str, Any] = {}
        self.aliased = 0

    def build(self, events: Iterator[Any]) -> list[Any]:
        documents: list[Any] = []
        parent: Any = documents
        key: Any = None  # None within a list
        stack: list[tuple[Any, Any, Any]] = []
        scalar, alias, mapping, mapping_end, sequence, sequence_end = attrgetter(*_EVENTS)(_LIBYAML)
        for event in events:
            kind = type(event)
            if kind is scalar:
                value = event.value
                if key is _NO_KEY:
                    if value in parent:
                        raise Problem(codes.DUPLICATE_KEY(self.origin(event), key=value))
                    key = value
                    continue
                if event.tag is not None:
                    value = self.tagged(event)
                elif not event.style and value[:1] in _RESOLVERS:
                    value = _plain(value)
            elif kind is mapping or kind is sequence:
                if key is _NO_KEY or len(stack) >= MAX_DEPTH:
                    self.check_nesting(event, key, len(stack))
                stack.append((parent, key, event))
                parent, key = ({}, _NO_KEY) if kind is mapping else ([], None)
                continue
            elif kind is mapping_end or kind is sequence_end:
                value = parent
                parent, key, event = stack.pop()
                if kind is mapping_end and "<<" in value:
                    value = self.merged(value, event)
            elif kind is alias:
                self.check_nesting(event, key, len(stack))
                value = self.alias(event, len(stack))
            else:
                continue
            if event.anchor is not None:
                self.anchors[event.anchor] = value
            if key is None:
                parent.append(value)
            else:
                parent[key] = value
                key = _NO_KEY
        return documents

    def origin(self, event: Any) -> Origin:
        return Origin(self.file, line=event.start_mark.line + 1)

    def invalid(self, event: Any, reason: str, advice: str = "") -> Problem:
        return Problem(codes.BAD_YAML(self.origin(event), reason=reason, advice=advice))

    def check_nesting(self, event: Any, key: Any, depth: int) -> None:
        if key is _NO_KEY:
            raise self.invalid(event, "a key must be text", "Quote a value that starts with {{.")
        if depth >= MAX_DEPTH:
            raise Problem(codes.PAST_LIMIT(self.origin(event), what="nesting", limit=MAX_DEPTH))

    def tagged(self, event: Any) -> str | None:
        if event.tag in (_STR, "!"):
            return str(event.value)
        if event.tag.rpartition(":")[2] in ("int", "float", "bool", "null", "timestamp"):
            return _plain(event.value)
        raise self.invalid(event, f"unknown tag {event.tag}", "Quote a value that starts with !.")

    def merged(self, mapping: dict[str, Any], event: Any) -> dict[str, Any]:
        bases = mapping.pop("<<")
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise self.invalid(event, "<< takes a mapping or a list of mappings")
            mapping = {**base, **mapping}
        return mapping

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            advice = "Quote a value that starts with *."
            raise self.invalid(event, f"no anchor &{event.anchor} comes before this alias", advice)
        level = [self.anchors[event.anchor]]
        while level:
            depth += 1
            self.check_nesting(event, None, depth)
            self.aliased += sum(1 + len(v) // 100 if isinstance(v, str) else 1 for v in level)
            if self.aliased > MAX_ALIASED_VALUES:
                what, limit = "the expansion of aliases", f"{MAX_ALIASED_VALUES:,} values"
                raise Problem(codes.PAST_LIMIT(self.origin(event), what=what, limit=limit))
            nested = (v for v in level if isinstance(v, dict | list))
            level = [item for v in nested for item in (v.values() if isinstance(v, dict) else v)]
        return self.anchors[event.anchor]
