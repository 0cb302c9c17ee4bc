"""SQL over the tables that runs have written."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from lhp import names
from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.project.files import Files
from lhp.run.columns import as_json, as_text
from lhp.run.runner import Runner, reported
from lhp.run.scope import Scope

Cells = list[str | None]

_SHOW = re.compile(
    r"\s*SHOW\s+(TABLES|SCHEMAS|DATABASES|CATALOGS)(?:\s+(?:IN|FROM)\s+((?:`[^`]*`|[^\s;`])+))?"
    r"(?:\s+(?:LIKE\s+)?['\"](.*)['\"])?[\s;]*",
    re.IGNORECASE,
)


def query(
    runner: Runner, files: Files, sql: str, *, in_json: bool = False, limit: int | None = None
) -> tuple[list[str], list[Cells]]:
    """Gives the columns and the rows. Each value is text or JSON, so that no digit is lost."""

    def shown(own: StructField) -> Column:
        if in_json:
            return F.regexp_extract(as_json(F.struct(own.name)), "(?s):(.*)}", 1)
        return as_text(F.col(own.name), own.dataType)

    with runner.session() as spark, reported("the query"):
        scope = Scope(spark, runner.catalog(files), runner.engine.is_local)
        with reported("the query", scope.as_written):
            try:
                df = (
                    _listing(scope, *show.groups())
                    if (show := _SHOW.fullmatch(sql))
                    else spark.sql(sql)
                )
            finally:
                scope.catalog.forget_unwritten(spark)
            if df.isStreaming:
                words = {"name": "the query", "found": "a stream", "advice": "Leave out STREAM."}
                raise Problem(codes.WRONG_MODE(None, **words))
            columns = df.columns
            own = [f"c{number}" for number in range(len(columns))]
            df = df.toDF(*own) if limit is None else df.toDF(*own).limit(limit)
            return columns, [
                list(row) for row in df.select(*map(shown, df.schema)).collect() if own
            ]


def _listing(scope: Scope, what: str, within: str | None, like: str | None) -> DataFrame:
    """Spark's own catalog has other names for the tables, and lacks those not yet read by SQL."""
    tables, outer = scope.catalog.tables(scope.spark), names.canonical(within or "")
    if within:
        tables = {n: kind for n, kind in tables.items() if f".{outer}." in f".{n}"}
    parts = {name: name.rsplit(".", 2) for name in tables}
    if what.lower() == "tables":
        rows: set[tuple[str, ...]]
        rows, schema = {*tables.items()}, "name STRING, kind STRING"
    else:
        end = -2 if what.lower() == "catalogs" else -1
        rows, schema = (
            {(".".join(own[:end]),) for own in parts.values() if own[:end]},
            "name STRING",
        )
    patterns = (like or "*").lower().split("|")
    found = [
        row
        for row in sorted(rows)
        if any(fnmatchcase(name, p) for name in (row[0], row[0].split(".")[-1]) for p in patterns)
    ]
    return scope.spark.createDataFrame(found, schema)
