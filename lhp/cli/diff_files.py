"""Prints how the planned files differ from those on disk."""

from __future__ import annotations

import json
from difflib import unified_diff
from pathlib import Path

import click

from lhp.cli import diff_markdown as markdown
from lhp.cli.report import printable
from lhp.cli.shared import counted
from lhp.emit.writer import Changes, Plan

_MARKS = {"added": "+ would-create", "changed": "~ would-modify", "removed": "- would-delete"}
_COLOURS = {"+": "green", "-": "red", "~": "yellow", "@": "cyan"}


def render(root: Path, plan: Plan, changes: Changes, style: str, details: bool) -> str:
    groups: dict[str, list[str]] = {name: sorted(getattr(changes, name)) for name in _MARKS}
    if style == "json":
        return json.dumps(groups | {"unchanged": changes.unchanged}, indent=2)
    entries = [
        [
            printable(line)
            for line in (f"{_MARKS[name]}  {path}", *(_lines(root, plan, path) if details else ()))
        ]
        for name, paths in groups.items()
        for path in paths
    ]
    counts = [f"{len(paths):,} {name}" for name, paths in groups.items() if paths]
    total = f"No changes in {counted(changes.unchanged, 'file')}."
    total = f"Files: {', '.join(counts)}, {changes.unchanged:,} unchanged." if counts else total
    if style == "markdown":
        step = 1 if details else 100
        chunks = (entries[start : start + step] for start in range(0, len(entries), step))
        blocks = [markdown.block([line for e in chunk for line in e], "diff") for chunk in chunks]
        return markdown.comment([total, *blocks])
    lines = (click.style(line, fg=_COLOURS.get(line[:1])) for entry in entries for line in entry)
    return "\n".join([*lines, total])


def _lines(root: Path, plan: Plan, path: str) -> list[str]:
    new = plan.files.get(path, "")
    if isinstance(new, bytes) or path.endswith(".whl"):
        return []
    file = root / path
    old = file.read_bytes().decode(errors="replace") if file.exists() else ""
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    return list(unified_diff(before, after, f"a/{path}", f"b/{path}", lineterm=""))
