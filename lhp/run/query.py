"""SQL over the tables that runs have written."""

from __future__ import annotations

from pyspark.sql import Column
from pyspark.sql import functions as F

from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.project.files import Files
from lhp.run.columns import as_json
from lhp.run.runner import Runner, reported
from lhp.run.scope import Scope

Cells = list[str | None]


def query(
    runner: Runner, files: Files, sql: str, *, in_json: bool = False, limit: int | None = None
) -> tuple[list[str], list[Cells]]:
    """Gives the columns and the rows. Each value is text or JSON, so that no digit is lost."""

    def shown(name: str) -> Column:
        if in_json:
            return F.nullif(F.regexp_extract(as_json(F.struct(name)), "(?s):(.*)}", 1), F.lit(""))
        return F.col(name).cast("string")

    with runner.session() as spark, reported("the query"):
        scope = Scope(spark, runner.catalog(files), runner.engine.is_local)
        with reported("the query", scope.as_written):
            df = spark.sql(sql)
            if df.isStreaming:
                words = {"name": "the query", "found": "a stream", "advice": "Leave out STREAM."}
                raise Problem(codes.WRONG_MODE(None, **words))
            columns = df.columns
            own = [f"c{number}" for number in range(len(columns))]
            df = df.toDF(*own) if limit is None else df.toDF(*own).limit(limit)
            return columns, [list(row) for row in df.select(*map(shown, own)).collect() if own]
