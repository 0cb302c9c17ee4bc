"""Turns an origin into a line and column."""

from __future__ import annotations

import yaml

from lhp.diagnostics import Problem
from lhp.model import Origin, Record
from lhp.project.files import Files


class Location(Record, frozen=True, order=True):
    file: str
    line: int
    column: int
    width: int
    source: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Locator:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._trees: dict[str, list[yaml.Node]] = {}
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
        if origin.file not in self._trees:
            try:
                # Only a file within the reader's limits is safe for PyYAML's recursive composer.
                self._files.documents(origin.file)
                text = self._files.text(origin.file)
                self._trees[origin.file] = list(yaml.compose_all(text, yaml.CBaseLoader))
            except (Problem, yaml.YAMLError):
                self._trees[origin.file] = []
        if origin.document >= len(self._trees[origin.file]):
            return 1, 0
        shown = node = self._trees[origin.file][origin.document]
        for step in origin.path:
            if not (child := _child(node, step)):
                break
            shown, node = child
        else:
            # Only in a block are the text's lines those of the file.
            if origin.line and getattr(node, "style", None) in ("|", ">"):
                return min(node.start_mark.line + 1 + origin.line, node.end_mark.line + 1), 0
        return shown.start_mark.line + 1, shown.start_mark.column + 1


def _child(node: yaml.Node, step: str | int) -> tuple[yaml.Node, yaml.Node] | None:
    """The node to point at, and the node to go on from."""
    if isinstance(node, yaml.MappingNode):
        return next(((key, value) for key, value in node.value if key.value == step), None)
    if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
        return node.value[step], node.value[step]
    return None
