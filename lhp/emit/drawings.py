"""The graph at any level as text, Mermaid, DOT or JSON. A name stays text in each."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from lhp.graph.levels import Level, Nodes

_PLAIN_IN_MERMAID = re.compile(r"[A-Za-z0-9]\w*(\.[A-Za-z0-9]\w*)*", re.ASCII)
_dot = json.JSONEncoder(ensure_ascii=False).encode


def text_lines(nodes: Nodes) -> Iterator[str]:
    for wave, members in groupby(nodes.values(), lambda node: node.wave):
        yield f"Wave {wave}"
        for node in members:
            parents = f"  (depends on: {', '.join(node.parents)})" if node.parents else ""
            yield f"  {node.name}{parents}"


def as_json(nodes: Nodes, level: Level) -> str:
    entries = {
        name: {"wave": node.wave, "depends_on": node.parents, "external_sources": node.external}
        for name, node in nodes.items()
    }
    return json_text({f"{level}s": entries})


def json_text(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def as_mermaid(nodes: Nodes) -> str:
    boxes = {name: f"n{number}[{_mermaid(name)}]" for number, name in enumerate(sorted(nodes))}
    linked = {parent for node in nodes.values() for parent in node.parents}
    lines = ["graph LR"]
    for name, node in nodes.items():
        lines += [f"  {boxes[parent]} --> {boxes[name]}" for parent in node.parents]
        if not node.parents and name not in linked:
            lines.append(f"  {boxes[name]}")
    return "\n".join([*lines, ""])


def _mermaid(name: str) -> str:
    """A label is read as HTML and Markdown, so all but letters and digits become entities."""
    if _PLAIN_IN_MERMAID.fullmatch(name):
        return name
    return '"' + re.sub(r"[^\w.]|(?<![^\W_])_", lambda odd: f"#{ord(odd[0])};", name) + '"'


def as_dot(
    parents: Mapping[str, Iterable[str]], level: Level, captions: Mapping[str, str] = {}
) -> str:
    """A caption is a second line in a node's label."""
    lines = [f"digraph {level}_dependencies {{", "  rankdir=LR;", "  node [shape=box];"]
    for name in sorted(parents):
        # Graphviz reads entities in a label.
        label = "\n".join(filter(None, (name, captions.get(name)))).replace("&", "&amp;")
        lines.append(f"  {_dot(name)}" + (f" [label={_dot(label)}];" if label != name else ";"))
    edges = sorted((parent, name) for name, own in parents.items() for parent in own)
    lines += [f"  {_dot(parent)} -> {_dot(name)};" for parent, name in edges]
    return "\n".join([*lines, "}", ""])
