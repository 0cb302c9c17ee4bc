from __future__ import annotations

import csv
import json
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from lhp.cli import engine, listing, selection, shared

_ROWS_IN_A_TABLE = 100

Rows = Sequence[Sequence[str | None]]


@click.command("query")
@click.argument("sql")
@click.option(
    "--format",
    "style",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    default="table",
    help="JSON is a list with an object for each row.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    help=f"The most rows to show. By default all, or {_ROWS_IN_A_TABLE} in a table.",
)
@engine.engine_options
def command(sql: str, style: str, limit: int | None, **given: Any) -> None:
    """Run SQL on the tables that `lhp run` wrote. With -, read it from the standard input."""
    from lhp.project.files import Files

    root, sql = selection.root_of(given["config"]), sys.stdin.read() if sql == "-" else sql
    is_cut = style == "table" and limit is None
    with engine.connected(root, given) as runner:
        from lhp.run.query import query

        limit = _ROWS_IN_A_TABLE + 1 if is_cut else limit
        columns, rows = query(runner, Files(root), sql, in_json=style == "json", limit=limit)
    if style == "json":
        click.echo("[" + ",\n ".join(_objects(columns, rows)) + "]")
    elif style == "csv":
        csv.writer(sys.stdout, lineterminator="\n").writerows([columns, *rows])
    else:
        shown = rows[:_ROWS_IN_A_TABLE] if is_cut else rows
        listing.print_rows(columns, [["NULL" if c is None else c for c in row] for row in shown])
        more = "" if len(shown) == len(rows) else "; --limit shows more"
        click.echo(f"({shared.counted(len(shown), 'row')}{more})")


def _objects(columns: list[str], rows: Rows) -> Iterator[str]:
    keys: list[str] = []
    for name in columns:
        while name in keys:  # an object would keep only one of them
            name += "_"
        keys.append(name)
    for row in rows:
        pairs = zip(map(json.dumps, keys), row, strict=True)
        yield "{" + ", ".join(f"{key}: {value}" for key, value in pairs) + "}"
