"""Prints diagnostics as text, JSON or GitHub annotations."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from lhp.cli.shared import counted
from lhp.model import Diagnostic, Origin, Record
from lhp.project.files import Files
from lhp.project.locate import Location, Locator

_WARNINGS_PER_CODE = 5
_SOURCE_WIDTH = 160


class _Placed(Record, frozen=True):
    diagnostic: Diagnostic
    location: Location | None
    related: list[tuple[str, Location]]


def show(
    diagnostics: Iterable[Diagnostic],
    root: Path | None,
    style: str = "text",
    everything: bool = False,
) -> None:
    """Text goes to standard error, and shows only the first warnings of each code."""
    meta = click.get_current_context().meta
    diagnostics = list(diagnostics)
    locator = Locator(Files(root or Path.cwd()))
    if style == "json":
        click.echo(json.dumps([_as_json(_place(d, locator)) for d in diagnostics], indent=2))
        return
    if style == "github":
        for diagnostic in diagnostics:
            click.echo(_as_annotation(_place(diagnostic, locator), root))
        return
    if not diagnostics:
        return
    text = "\n".join(_report(diagnostics, locator, everything or meta.get("verbose", False)))
    click.echo(text, err=True)
    log(text, root)


def log(text: str, root: Path | None) -> None:
    if root and click.get_current_context().meta.get("log_file"):
        from lhp.emit.writer import state_folder

        (folder := state_folder(root) / "logs").mkdir(exist_ok=True)
        with open(folder / "lhp.log", "a", encoding="utf-8") as file:
            file.write(click.unstyle(text) + "\n")


def _report(diagnostics: list[Diagnostic], locator: Locator, everything: bool) -> Iterator[str]:
    # A fault in a template or a shared file is one problem, however many flowgroups meet it.
    groups: dict[object, list[Diagnostic]] = {}
    for d in diagnostics:
        place = d.origin and (d.origin.file, d.origin.document, d.origin.path, d.origin.line)
        groups.setdefault((d.code, d.severity, d.message, place), []).append(d)
    seen: Counter[str] = Counter()
    for first, *others in sorted(groups.values(), key=lambda group: group[0].severity == "error"):
        seen[first.code] += first.severity == "warning"
        if everything or first.severity == "error" or seen[first.code] <= _WARNINGS_PER_CODE:
            yield from _as_text(_place(first, locator), len(others))
    for code, count in seen.items():
        if count > _WARNINGS_PER_CODE and not everything:
            more = counted(count - _WARNINGS_PER_CODE, "more warning")
            yield f"{more} {code}; --show-details lists them."
    totals = Counter(group[0].severity for group in groups.values())
    yield f"Found {' and '.join(counted(n, severity) for severity, n in sorted(totals.items()))}."


def _place(diagnostic: Diagnostic, locator: Locator) -> _Placed:
    related = list(_uses(diagnostic.origin))
    for note in diagnostic.notes:
        related += [(note.label, note.origin), *_uses(note.origin)]
    located = list(dict.fromkeys((label, locator.locate(origin)) for label, origin in related))
    return _Placed(
        diagnostic, locator.locate(diagnostic.origin) if diagnostic.origin else None, located
    )


def _uses(origin: Origin | None) -> Iterator[tuple[str, Origin]]:
    while origin and (origin := origin.via):
        yield "used here", origin


def printable(text: str) -> str:
    """Users' text cannot move the cursor or start a line of its own."""
    return "".join(c if c.isprintable() else " " if c == "\t" else repr(c)[1:-1] for c in text)


def _as_text(placed: _Placed, repeats: int) -> Iterator[str]:
    diagnostic, location = placed.diagnostic, placed.location
    colour = "red" if diagnostic.severity == "error" else "yellow"
    title = click.style(f"{diagnostic.severity} {diagnostic.code}", fg=colour, bold=True)
    yield f"{title}: {click.style(printable(diagnostic.message), bold=True)}"
    if location:
        yield f"  --> {printable(str(location))}"
    if location and location.source:
        start = (
            max(0, location.column - _SOURCE_WIDTH // 2)
            if len(location.source) > _SOURCE_WIDTH
            else 0
        )
        source, number = (
            printable(location.source[start : start + _SOURCE_WIDTH]),
            f"{location.line:>4}",
        )
        indent = location.column - 1 - start
        marks = click.style("^" * max(1, min(location.width, len(source) - indent)), fg=colour)
        yield f"{number} | {source}"
        yield f"{' ' * len(number)} | {' ' * indent}{marks}"
    for label, place in placed.related:
        yield f"  note: {printable(f'{place}: {label}')}"
    if repeats:
        yield f"  note: and in {counted(repeats, 'other use')}"
    if diagnostic.hint:
        yield f"  {click.style('help', fg='cyan')}: {printable(diagnostic.hint)}"
    yield ""


def _position(location: Location | None) -> dict[str, object]:
    return {key: getattr(location, key, None) for key in ("file", "line", "column")}


def _as_json(placed: _Placed) -> dict[str, object]:
    d = placed.diagnostic
    related = [{"message": label, **_position(place)} for label, place in placed.related]
    fields = {"code": d.code, "severity": d.severity, "message": d.message, "hint": d.hint}
    return {**fields, **_position(placed.location), "related": related}


def _as_annotation(placed: _Placed, root: Path | None) -> str:
    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in "%\r\n" + special else c for c in text)

    d, location = placed.diagnostic, placed.location
    properties = {"title": d.code}
    if location:
        # GitHub wants paths from the top of the repository, which may be above the project.
        top = os.environ.get("GITHUB_WORKSPACE") or Path.cwd()
        file = Path(os.path.relpath((root or Path.cwd()) / location.file, top)).as_posix()
        properties |= {"file": file, "line": str(location.line), "col": str(location.column)}
    lines = [d.message, *(f"{place}: {label}" for label, place in placed.related), d.hint]
    settings = ",".join(f"{key}={escaped(value, ':,')}" for key, value in properties.items())
    return f"::{d.severity} {settings}::" + escaped("\n".join(filter(None, lines)))
