"""Turns an origin into a line and column."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import yaml

from lhp.diagnostics import Problem
from lhp.model import Origin, Record
from lhp.project.files import Files
from lhp.project.yaml_reader import MAX_DEPTH, from_events

RECENT_FILES = 64

_Node = tuple[Any, Sequence["_Node"]]
"""The event that starts it, and what it holds. In a mapping, keys and values alternate."""


class Location(Record, frozen=True, order=True):
    file: str
    line: int
    column: int
    width: int
    source: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Locator:
    def __init__(self, files: Files, *, file_by_file: bool = False) -> None:
        """A caller that goes `file_by_file` spares us from keeping every file's tree."""
        self._files = files
        self._tree_of = lru_cache(RECENT_FILES if file_by_file else None)(partial(_tree, files))
        self._lines: dict[str, list[str]] = {}

    def locate(self, origin: Origin) -> Location:
        """The place of the origin's key, or of the nearest enclosing one that the file has."""
        lines = self._lines_of(origin.file)
        line, column = origin.line or 1, 0
        if origin.path or not origin.line:
            line, column = self._in_yaml(origin)
        source = "".join(lines[line - 1 : line]).rstrip()
        column = column or len(source) - len(source.lstrip()) + 1
        return Location(origin.file, line, column, max(1, len(source) - column + 1), source)

    def _lines_of(self, file: str) -> list[str]:
        if file not in self._lines:
            try:
                self._lines[file] = self._files.text(file).split("\n")
            except Problem:
                self._lines[file] = []
        return self._lines[file]

    def _in_yaml(self, origin: Origin) -> tuple[int, int]:
        documents = self._tree_of(origin.file)
        if origin.document >= len(documents):
            return 1, 0
        shown = node = documents[origin.document]
        for step in origin.path:
            if not (child := _child(node, step)):
                break
            shown, node = child
        else:
            # Only in a block are the text's lines those of the file.
            if origin.line and getattr(event := node[0], "style", None) in ("|", ">"):
                return min(event.start_mark.line + 1 + origin.line, event.end_mark.line + 1), 0
        return shown[0].start_mark.line + 1, shown[0].start_mark.column + 1


def _tree(files: Files, path: str) -> list[_Node]:
    try:
        return from_events(files.text(path), _documents)
    except (Problem, yaml.YAMLError):
        return []


def _documents(events: Iterator[Any]) -> list[_Node]:
    stack: list[list[_Node]] = [[]]
    anchors: dict[str | None, _Node] = {}
    for event in events:
        kind = type(event).__name__
        if kind == "ScalarEvent":
            node: _Node = (event, ())
            anchors[event.anchor] = node
            stack[-1].append(node)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            if len(stack) > MAX_DEPTH:
                break
            stack.append([])
            anchors[event.anchor] = node = event, stack[-1]
            stack[-2].append(node)
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            stack.pop()
        elif kind == "AliasEvent":
            stack[-1].append(anchors.get(event.anchor, (event, ())))
    return stack[0]


def _child(node: _Node, step: str | int) -> tuple[_Node, _Node] | None:
    """The node to point at, and the node to go on from."""
    event, inner = node
    if type(event).__name__ == "MappingStartEvent":
        pairs = zip(inner[::2], inner[1::2], strict=False)
        return next((pair for pair in pairs if getattr(pair[0][0], "value", None) == step), None)
    return (inner[step], inner[step]) if isinstance(step, int) and step < len(inner) else None
