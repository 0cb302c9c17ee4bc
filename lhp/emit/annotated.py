"""YAML with a comment beside each value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from lhp.model import KeyPath

_COMMENT_COLUMN = 56


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Text takes one line or is a block, since no other form has room for a comment."""
        style = '"' if not text.replace("\n", "").isprintable() else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_multi_representer(str, _Dumper.represent_text)


def dump(data: Any, comments: Mapping[KeyPath, str]) -> str:
    """Each comment is one line."""
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)
    lines = text.split("\n")
    for path, line in _lines(yaml.compose(text, yaml.CSafeLoader), ()):
        if path in comments:
            lines[line] = f"{lines[line]:{_COMMENT_COLUMN - 2}}  # {comments[path]}"
    return "\n".join(lines)


def _lines(node: Any, path: KeyPath) -> Iterator[tuple[KeyPath, int]]:
    yield path, node.start_mark.line
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _lines(value, (*path, key.value))
    elif isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _lines(item, (*path, index))
