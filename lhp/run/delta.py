"""Writes to Delta tables, each of which is one atomic commit."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import cast

from pyspark.sql import Column, DataFrame, Observation
from pyspark.sql import functions as F

from lhp import names
from lhp.run.columns import column, comparable, widened
from lhp.run.session import Session

GONE = "__lhp_gone"
CHANGE_FEED, COLUMN_MAPPING = "delta.enablechangedatafeed", "delta.columnmapping.mode"
ANY_NAMES = {COLUMN_MAPPING: "name"}
"""Lets a column's name hold spaces and the like."""

_FEED_COLUMNS = {"_change_type", "_commit_version", "_commit_timestamp"}


def write(df: DataFrame, location: str, options: Mapping[str, str], mode: str = "append") -> int:
    """Gives the number of rows. `options` may hold the properties of a new table."""
    # Delta cannot give rows a new schema that has both mapped columns and a change feed.
    if options.get(COLUMN_MAPPING, "none") != "none" and options.get(CHANGE_FEED) != "false":
        if mode == "overwrite":
            options = {**options, CHANGE_FEED: "false"}
        else:
            prepare(df, location, options)
    return _save(df, location, options, mode)


def prepare(like: DataFrame, location: str, options: Mapping[str, str]) -> None:
    """Makes sure that the table exists, and has each column and nested field of `like`."""
    spark = cast(Session, like.sparkSession)
    table = spark.delta(location)
    if table is None or widened(table.schema, like.schema) != table.schema:
        nulls = (F.lit(None).cast(field.dataType).alias(field.name) for field in like.schema)
        _save(spark.range(0).select(*nulls), location, options, "append")


def names_of(df: DataFrame) -> dict[str, str]:
    """The properties that a table needs for these columns' names."""
    is_odd = re.search(r'"name":"[^"]*[ ,;{}()=\\]', df.schema.json())
    return ANY_NAMES if is_odd else {}


def _save(df: DataFrame, location: str, options: Mapping[str, str], mode: str) -> int:
    if _FEED_COLUMNS.isdisjoint(map(str.lower, df.columns)):
        options = {CHANGE_FEED: "true", **options}
    schema = "overwriteSchema" if mode == "overwrite" else "mergeSchema"
    rows = Observation()
    writer = df.observe(rows, F.count(F.lit(1)).alias("n")).write.format("delta")
    writer.mode(mode).option(schema, True).options(**options).save(location)
    # Its `get` would wait for ever where Delta skips a write that it has seen.
    return int((rows._result or {}).get("n") or 0)  # type: ignore[attr-defined]


def differences(new: DataFrame, old: DataFrame, identity: Sequence[str]) -> DataFrame:
    """The rows of `new` that `old` does not have as they are, and those that are `GONE` from it."""
    # This gives it the columns and nested fields that are new.
    shared = [name for name in old.columns if name.lower() in map(str.lower, new.columns)]
    old = new.where("false").unionByName(old.select(*map(column, shared)), allowMissingColumns=True)

    def packed(df: DataFrame, side: str) -> DataFrame:
        row = F.struct(*map(column, new.columns))
        return df.select(row.alias(side), comparable(new.schema).alias(f"{side}_value"))

    same_row: Column = F.lit(True)
    for name in identity:
        same_row &= F.col("new")[name].eqNullSafe(F.col("old")[name])
    joined = packed(new, "new").join(packed(old, "old"), same_row, "full")
    gone = F.col("new").isNull()
    either = [
        F.when(gone, F.col("old")[name]).otherwise(F.col("new")[name]).alias(name)
        for name in new.columns
    ]
    return joined.where("NOT new_value <=> old_value").select(*either, gone.alias(GONE))


def bring_to(
    spark: Session,
    rows: DataFrame,
    location: str,
    identity: Sequence[str],
    options: Mapping[str, str],
) -> int:
    """Merges into a table what makes it hold `rows`, so its change feed shows real changes only."""
    if (table := spark.delta(location)) is None:
        return write(rows, location, options)
    prepare(rows, location, options)
    quoted = [names.quote(name) for name in rows.columns]
    match = " AND ".join(f"t.{name} <=> s.{name}" for name in map(names.quote, identity))
    differences(rows, table, identity).createOrReplaceTempView("__lhp_changes")
    done = spark.plain_sql(
        f"MERGE INTO delta.{names.quote(location)} AS t USING __lhp_changes AS s ON {match}"
        f" WHEN MATCHED AND s.{GONE} THEN DELETE"
        f" WHEN MATCHED THEN UPDATE SET {', '.join(f't.{name} = s.{name}' for name in quoted)}"
        f" WHEN NOT MATCHED THEN INSERT ({', '.join(quoted)})"
        f" VALUES ({', '.join(f's.{name}' for name in quoted)})"
    )
    return int(done.collect()[0]["num_affected_rows"])
