"""Moves the rows of one flow, each exactly once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, NullType

from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.model import Action
from lhp.run import delta
from lhp.run.columns import Declared, column, declared, retyped
from lhp.run.declarations import Dataset, Flow
from lhp.run.pipeline import Pipeline
from lhp.run.store import Entry, digest

# The other properties tune Databricks, and change no row.
_PROPERTIES = (delta.CHANGE_FEED, delta.COLUMN_MAPPING)
_ROWS = "rows"


@dataclass
class Target:
    """A table or sink, while a task fills it."""

    pipeline: Pipeline
    dataset: Dataset
    entry: Entry
    action: Action
    """The one that declares it."""
    is_new: bool
    """Whether the store has yet to learn of the entry."""

    def location(self, *parts: str) -> str:
        return self.pipeline.catalog.store.location(self.entry, *parts)

    @property
    def properties(self) -> dict[str, str]:
        own = self.dataset.settings.get("table_properties") or {}
        return {
            key.lower(): value.lower() for key, value in own.items() if key.lower() in _PROPERTIES
        }

    def save(self) -> None:
        self.entry.sources |= self.pipeline.streamed
        if not self.is_new:
            self.pipeline.catalog.add(self.entry)

    @cached_property
    def columns(self) -> dict[str, Declared]:
        settings = self.dataset.settings
        ddl = settings.get("schema") or settings.get("override_schema") or ""
        return declared(self.pipeline.spark, ddl)

    def typed(self, df: DataFrame) -> DataFrame:
        """With the types that the table declares."""
        return retyped(df, self.columns)

    def fitted(self, df: DataFrame) -> DataFrame:
        """With the table's columns, if it declares them."""
        settings, df = self.dataset.settings, self.typed(df)
        given = {name.lower() for name in df.columns}
        if settings.get("schema"):
            origin = self.action.origin.at("write_target", "table_schema")
            if extra := [name for name in df.columns if name.lower() not in self.columns]:
                problem = f"the schema of {self.entry.name} lacks the column {', '.join(extra)}"
                advice = "Declare it, or leave it out of the rows."
                raise Problem(codes.BAD_ROWS(origin, problem=problem, advice=advice))
            df = df.select(
                *(
                    (column(c.name) if key in given else F.expr(c.default).cast(c.type)).alias(
                        c.name
                    )
                    for key, c in self.columns.items()
                )
            )
            for name in (own.name for own in self.columns.values() if not own.nullable):
                df = self.require(df, column(name), f"the column '{name}'")
        layout = [*(settings.get("partition_cols") or ()), *(settings.get("cluster_by") or ())]
        if layout:
            self.pipeline.evaluate(lambda: df.select(*layout))
        return df

    def require(self, df: DataFrame, value: Column, what: str) -> DataFrame:
        origin = self.action.origin.at("write_target")
        return self.pipeline.quality.guard(df, value.isNotNull(), codes.NULL, origin, what=what)

    def rows_of(self, flow: Flow) -> DataFrame:
        spark, source = self.pipeline.spark, flow.source
        spark.configure(flow.settings.get("spark_conf") or {})
        is_batch = flow.settings.get("once") or flow.kind == "snapshot"
        if isinstance(source, str):
            reader = spark.read if is_batch else spark.readStream
            df = self.pipeline.evaluate(lambda: reader.table(source))
        else:
            df = self.pipeline.evaluate(source)
        if not is_batch and not df.isStreaming:
            advice = "Read a stream, set `once: true`, or write a materialized view."
            raise Problem(codes.WRONG_MODE(None, name=flow.name, found="a batch", advice=advice))
        return df

    def append(self, flow: Flow, df: DataFrame, location: str, options: Mapping[str, str]) -> int:
        """Adds to a Delta table the rows that the flow has not yet given."""
        df = self._as_stored(df, location)
        if df.isStreaming:
            delta.prepare(df, location, options)
            count = self.stream(flow, df, "delta", {"path": location, "mergeSchema": "true"})
        else:
            # With these, Delta skips the rows if a killed run has already written them.
            once = {"txnAppId": f"{self.entry.id} {flow.name}", "txnVersion": "0"}
            count = delta.write(df, location, {**options, **once})
        if flow.settings.get("once"):
            self.entry.done.append(flow.name)
        self.save()
        return count

    def _as_stored(self, df: DataFrame, location: str) -> DataFrame:
        """A column keeps its type in the table. Delta would cut 1.5 down to 1 to make it fit."""
        table = self.pipeline.spark.delta(location)
        stored = {} if table is None else {own.name.lower(): own.dataType for own in table.schema}
        for own in df.schema:
            kind, value = stored.get(own.name.lower(), own.dataType), column(own.name)
            if kind != own.dataType and isinstance(kind, AtomicType):
                fits = value.isNull()
                if not isinstance(own.dataType, NullType):
                    fits = value.eqNullSafe(value.try_cast(kind).try_cast(own.dataType))
                words = {"name": own.name, "type": kind.simpleString()}
                df = self.pipeline.quality.guard(
                    df, fits, codes.MISFIT, self.action.origin, **words
                )
                df = df.withColumn(own.name, value.cast(kind))
        return df

    def stream(
        self, flow: Flow, df: DataFrame, kind: str | Callable[..., None], options: Mapping[str, str]
    ) -> int:
        """Runs until it has taken all that its sources have."""
        writer = df.observe(_ROWS, F.count(F.lit(1)).alias("n")).writeStream
        writer = writer.format(kind) if isinstance(kind, str) else writer.foreachBatch(kind)
        writer = writer.outputMode("update" if flow.kind == "update" else "append")
        writer = writer.options(**options).trigger(availableNow=True)
        checkpoint = self.location("checkpoints", digest(flow.name))
        query = writer.option("checkpointLocation", checkpoint).start()
        query.awaitTermination()
        count = 0
        for progress in query.recentProgress:
            metrics = {name: row["values"] for name, row in progress.observedMetrics.items()}
            self.pipeline.quality.note_progress(metrics)
            count += sum(metrics.get(_ROWS, ()))
        return count
