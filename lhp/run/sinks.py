"""Flows into sinks, which a full refresh does not clear."""

from __future__ import annotations

from threading import Lock

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NullType

from lhp.run import delta
from lhp.run.declarations import Flow
from lhp.run.flows import Target
from lhp.run.store import digest

# Sinks may share a table, and Delta cannot create or merge into one from two sides at once.
SHARED_TABLES = Lock()
_BATCH = "__lhp_batch"


def fill_sink(target: Target, flow: Flow) -> int:
    pipeline, settings, df = target.pipeline, target.dataset.settings, target.rows_of(flow)
    options = dict(settings.get("options") or {})
    if settings["format"] != "delta":
        return target.stream(flow, df, settings["format"], options)
    for key in [key for key in options if key.lower() == "tablename"]:
        entry = pipeline.catalog.for_writing(pipeline.spark, pipeline.qualified(options.pop(key)))
        options["path"] = pipeline.catalog.store.location(entry)
    location = next(value for key, value in options.items() if key.lower() == "path")
    with SHARED_TABLES:
        if pipeline.spark.delta(location) is None:
            delta.prepare(df, location, delta.names_of(df))
        return target.stream(flow, df, "delta", options)


def call_handler(target: Target, flow: Flow) -> int:
    """The stream fills a batch on disk, and the handler gets that in this process.

    So it has the names and guards of the sink's `spark`. After a failure it gets the batch again.
    """
    pipeline, entry, handler = target.pipeline, target.entry, target.dataset.function
    assert handler
    number, is_complete = entry.batches.get(flow.name, (0, False))
    place = "batches", digest(flow.name), str(number)
    if not is_complete:
        _stage(target, flow, target.location(*place))
        entry.batches[flow.name] = number, True
        target.save()
    batch, count = pipeline.spark.delta(target.location(*place)), 0
    if batch is not None and (count := batch.count()):
        with SHARED_TABLES:
            for rows, batch_id in _batches(flow, batch, number):
                handler(rows, batch_id)
    entry.batches[flow.name] = number + (batch is not None), False
    target.save()
    pipeline.catalog.store.remove(entry, *place)
    return count + (call_handler(target, flow) if is_complete else 0)


def _stage(target: Target, flow: Flow, location: str) -> None:
    df = target.rows_of(flow)
    untyped = (field.name for field in df.schema if isinstance(field.dataType, NullType))
    for name in untyped:  # which Delta cannot hold
        df = df.withColumn(name, F.lit(None).cast("string"))
    properties = delta.names_of(df)

    def add(rows: DataFrame, batch_id: int) -> None:
        """Runs in the engine, since Delta's own sink takes no updates."""
        writer = rows.withColumn(_BATCH, F.lit(batch_id)).write.format("delta").mode("append")
        writer.options(txnAppId="lhp", txnVersion=batch_id, **properties).save(location)

    if flow.kind == "update":
        target.stream(flow, df, add, {})
        return
    if properties:
        delta.prepare(df, location, properties)
    target.stream(flow, df, "delta", {"path": location, "mergeSchema": "true"})


def _batches(flow: Flow, staged: DataFrame, number: int) -> list[tuple[DataFrame, int]]:
    """Updates keep Spark's own batches, since a later one may hold the same key again."""
    if flow.kind != "update":
        return [(staged, number)]
    ids = sorted(row[0] for row in staged.select(_BATCH).distinct().collect())
    return [(staged.where(F.col(_BATCH) == n).drop(_BATCH), n) for n in ids]
