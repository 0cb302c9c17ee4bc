"""The results of unit tests, for people and as JUnit XML."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree as xml

import click

from lhp.cli import listing, report
from lhp.diagnostics import Problem
from lhp.project.files import Files
from lhp.project.locate import Location, Locator
from lhp.run.scheduler import Event
from lhp.run.trial import Verdict
from lhp.run.unit_tests import UnitTest

_ROWS_SHOWN = 20


@dataclass(frozen=True)
class Result:
    name: str
    place: Location
    seconds: float
    kind: str
    """JUnit's `failure` or `error`, or else empty."""
    lines: list[str]

    @property
    def passed(self) -> bool:
        return not self.kind


def show(test: UnitTest, event: Event[Verdict], root: Path) -> Result:
    place = Locator(Files(root)).locate(test.origin)
    lines = _differences(event.result) if event.result else str(event.error).split("\n")
    kind = "error" if event.error else "failure" if lines else ""
    label = click.style(f"{'failed' if kind else 'passed':8}", fg="red" if kind else "green")
    click.echo(label + report.printable(test.name + (f" ({place})" if kind else "")))
    if isinstance(event.error, Problem):
        report.show(event.error.diagnostics, root)
    else:
        for line in lines:
            click.secho(f"  {line}", fg={"-": "red", "+": "green"}.get(line[0]))
    return Result(test.name, place, event.seconds, kind, lines)


def _differences(verdict: Verdict) -> list[str]:
    lines = list(map(report.printable, verdict.faults))
    if verdict.missing or verdict.unexpected:
        lines[0] += (
            f": {len(verdict.missing)} missing (-), {len(verdict.unexpected)} unexpected (+)"
        )
        sides = {"-": verdict.missing[:_ROWS_SHOWN], "+": verdict.unexpected[:_ROWS_SHOWN]}
        rows = [
            [sign, *("NULL" if cell is None else cell for cell in row)]
            for sign, own in sides.items()
            for row in own
        ]
        # A row that differs in its later columns then stands beside what was expected.
        rows.sort(key=lambda row: row[1])
        lines[1:1] = listing.lines_of(["", *verdict.columns], rows)
    return lines


def write_junit(path: Path, project: str, results: Sequence[Result]) -> None:
    counts = {
        f"{kind}s": str(sum(r.kind == kind for r in results)) for kind in ("failure", "error")
    }
    root = xml.Element("testsuites")
    suite = xml.SubElement(
        root, "testsuite", counts, name=report.printable(project), tests=str(len(results))
    )
    for own in sorted(results, key=lambda own: own.place):
        name, file = report.printable(own.name), report.printable(own.place.file)
        where = {"classname": file, "file": file, "line": str(own.place.line)}
        case = xml.SubElement(suite, "testcase", where, name=name, time=f"{own.seconds:.3f}")
        if own.kind:
            lines = list(map(report.printable, own.lines))
            xml.SubElement(case, own.kind, message=lines[0]).text = "\n".join(lines)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        xml.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise click.FileError(str(path), error.strerror) from None
