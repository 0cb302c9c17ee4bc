"""Prints rows in columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import click

from lhp.cli.report import printable as printable


def print_rows(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is one line, so that other tools can filter them."""
    for index, line in enumerate(lines_of(headings, rows)):
        click.secho(line, bold=index == 0 or None)


def lines_of(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    lines = [[_cell(value) for value in row] for row in (headings, *rows)]
    widths = [min(60, max(map(len, column))) for column in zip(*lines, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]


def _cell(value: object) -> str:
    return "-" if value is None else printable(str(value))
