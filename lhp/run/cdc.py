"""AUTO CDC. Each flow appends its events to a log, from which the table's rows follow.

The log keeps every event, so one that comes late falls into place. Applying it twice changes
nothing, so a run may be killed at any point.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lhp import names
from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.run import delta
from lhp.run.access import refuse
from lhp.run.columns import as_json, column, comparable
from lhp.run.declarations import Flow
from lhp.run.flows import Target

START, END = "__START_AT", "__END_AT"
_SEQUENCE, _KIND, _SETS, _ARRIVAL = (f"__lhp_{name}" for name in ("at", "kind", "sets", "arrival"))
_OWN = (_SEQUENCE, _KIND, _SETS, _ARRIVAL)
_UPSERT, _DELETE, _TRUNCATE = range(3)
_LOG = {delta.CHANGE_FEED: "false", **delta.ANY_NAMES}
_VERSIONS: dict[str, Any] = {
    "int": int,
    "str": str,
    "float": float,
    "Decimal": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
}


def shape(flow: Flow) -> str:
    """The settings that cannot change without a full refresh."""
    keys = ", ".join(sorted(_keys(flow))).lower()
    return f"{flow.kind} of type {flow.settings.get('stored_as_scd_type', 1)} by {keys}"


def log_changes(target: Target, flow: Flow) -> int:
    """Gives the number of new events."""
    settings, df = flow.settings, target.rows_of(flow)
    if settings.get("system_sequence_by"):
        refuse("`system_sequence_by`")
    deletes, truncates = (
        _expression(df, settings.get(f"apply_as_{kind}") or "false").eqNullSafe(True)
        for kind in ("deletes", "truncates")
    )
    df = target.pipeline.checked(target.typed(df), target.dataset, deletes | truncates)
    sequence = _expression(df, settings["sequence_by"])
    df = target.require(df, sequence, "the sequence")
    keys = _among(df, _keys(flow))
    kept = _chosen(df, settings, "column_list", "except_column_list")
    kept = [name for name in df.columns if name in (*kept, *keys)]
    kind = F.when(truncates, _TRUNCATE).when(deletes, _DELETE).otherwise(_UPSERT)
    events = _events(df, kept, sequence, kind, _columns_set(df, kept, settings))
    return target.append(
        flow, target.pipeline.evaluate(lambda: events), target.location("log"), _LOG
    )


def log_snapshots(target: Target, flow: Flow) -> int:
    """Logs how each snapshot differs from the table, and applies that. Gives the rows changed."""
    if isinstance(flow.source, str):
        return _log_snapshot(target, flow, target.rows_of(flow), F.current_timestamp())
    count, entry = 0, target.entry
    while True:
        last = entry.snapshot and _VERSIONS[entry.snapshot[0]](entry.snapshot[1])
        if (result := flow.source(last)) is None:
            return count
        df, version = result
        if type(version).__name__ not in _VERSIONS or (last is not None and version <= last):
            problem = f"the snapshot after version {last!r} has version {version!r}"
            advice = "Return a later number or time, or None when there is no further snapshot."
            raise Problem(codes.BAD_ROWS(None, problem=problem, advice=advice))
        at = F.lit(version).cast("bigint") if isinstance(version, int) else F.lit(version)
        count += _log_snapshot(target, flow, df, at)
        entry.snapshot = type(version).__name__, str(version)
        target.save()


def _log_snapshot(target: Target, flow: Flow, df: DataFrame, version: Column) -> int:
    df = target.pipeline.checked(target.typed(df), target.dataset)
    keys = _among(df, _keys(flow))
    for row in df.groupBy(*map(column, keys)).agg(F.count("*")).where("`count(1)` > 1").take(1):
        problem = f"the snapshot has the key {', '.join(map(str, row[:-1]))} more than once"
        raise Problem(codes.BAD_ROWS(None, problem=problem, advice="Give each key one row."))
    changes, kind = df, F.lit(_UPSERT)
    if (table := target.pipeline.spark.delta(target.location())) is not None:
        current = table.where(F.col(END).isNull()) if END in table.columns else table
        changes = delta.differences(df, current, keys)
        kind = F.when(F.col(delta.GONE), _DELETE).otherwise(_UPSERT)
    events = _events(changes, df.columns, version, kind, None)
    count = delta.write(events, target.location("log"), _LOG)
    return apply(target, flow) if count or table is None else 0


def log_replacements(target: Target, flow: Flow) -> int:
    df = target.pipeline.checked(target.typed(target.rows_of(flow)), target.dataset)
    sequence = _expression(df, flow.settings["sequence_by"])
    events = _events(
        target.require(df, sequence, "the sequence"), df.columns, sequence, F.lit(0), None
    )
    return target.append(flow, events, target.location("log"), _LOG)


def apply(target: Target, flow: Flow) -> int:
    """Brings the table in line with the log. Gives the number of rows changed."""
    spark, location = target.pipeline.spark, target.location()
    if (log := spark.delta(target.location("log"))) is None:
        return 0
    keys, columns = _among(log, _keys(flow)), [name for name in log.columns if name not in _OWN]
    if flow.kind == "replace":
        latest = Window.partitionBy(*map(column, keys)).orderBy(F.desc(_SEQUENCE))
        rows = log.withColumn(_KIND, F.rank().over(latest)).where(F.col(_KIND) == 1).drop(*_OWN)
        return delta.write(target.fitted(rows), location, target.properties, "overwrite")
    states = _states(log, keys, columns)
    if int(flow.settings.get("stored_as_scd_type", 1)) == 1:
        rows = _last(states, keys).where(F.col(_KIND) == _UPSERT).select(*map(column, columns))
    else:
        lists = "track_history_column_list", "track_history_except_column_list"
        tracked = _chosen(log.drop(*_OWN), flow.settings, *lists)
        rows, keys = _versions(states, keys, columns, tracked), [*keys, START]
    return delta.bring_to(spark, target.fitted(rows), location, keys, target.properties)


def _events(
    df: DataFrame, columns: Sequence[str], sequence: Column, kind: Column, sets: Column | None
) -> DataFrame:
    """`sets` lists the columns that an event gives a value, by default all."""
    sets = F.lit(None).cast("array<string>") if sets is None else sets
    own = (sequence, kind, sets, F.current_timestamp())
    return df.select(*map(column, columns), *(c.alias(n) for c, n in zip(own, _OWN, strict=True)))


def _columns_set(df: DataFrame, kept: list[str], settings: Mapping[str, Any]) -> Column | None:
    if listed := settings.get("columns_to_update"):
        return F.transform(_expression(df, listed), lambda name: F.lower(name))
    lists = "ignore_null_updates_column_list", "ignore_null_updates_except_column_list"
    if not any(map(settings.get, ("ignore_null_updates", *lists))):
        return None
    ignored = _chosen(df, settings, *lists)
    is_set = {name: column(name).isNotNull() if name in ignored else F.lit(True) for name in kept}
    return F.array_compact(F.array(*(F.when(own, name.lower()) for name, own in is_set.items())))


def _states(log: DataFrame, keys: list[str], columns: list[str]) -> DataFrame:
    """Each key's whole row after the events of each point in its sequence."""
    cut = log.where(F.col(_KIND) == _TRUNCATE).agg(F.max(_SEQUENCE).alias("__lhp_cut"))
    log = log.crossJoin(cut).where(f"__lhp_cut IS NULL OR {_SEQUENCE} > __lhp_cut")
    # Among equals a delete wins, then the later arrival. The rest only makes the choice repeatable.
    order = _SEQUENCE, _KIND, _ARRIVAL, as_json(F.struct(*map(column, columns)))
    in_order = Window.partitionBy(*map(column, keys)).orderBy(*order)
    log = log.withColumn("__lhp_step", F.row_number().over(in_order))
    steps = Window.partitionBy(*map(column, keys)).orderBy("__lhp_step")
    is_delete = F.col(_KIND) == _DELETE

    def value(name: str) -> Column:
        is_set = F.coalesce(F.array_contains(_SETS, name.lower()), F.lit(True))
        # The struct tells a NULL that is set from one that is not. A delete sets all to NULL.
        own = F.when(is_delete | is_set, F.struct(F.when(~is_delete, column(name)).alias("v")))
        return F.last(own, ignorenulls=True).over(steps)["v"].alias(name)

    filled = log.select(
        *(column(name) if name in keys else value(name) for name in columns),
        *(_SEQUENCE, _KIND, F.lead(_SEQUENCE).over(steps).alias("__lhp_next")),
    )
    return filled.where(f"NOT {_SEQUENCE} <=> __lhp_next")


def _last(states: DataFrame, group: list[str]) -> DataFrame:
    latest = Window.partitionBy(*map(column, group)).orderBy(F.desc(_SEQUENCE))
    return states.withColumn("__lhp_age", F.row_number().over(latest)).where("__lhp_age = 1")


def _versions(
    states: DataFrame, keys: list[str], columns: list[str], tracked: list[str]
) -> DataFrame:
    """A version lasts until a tracked column changes, and has the last values of the others."""
    in_order = Window.partitionBy(*map(column, keys)).orderBy(_SEQUENCE)
    value = comparable(T.StructType([states.schema[name] for name in (_KIND, *tracked)]))
    opens = ~value.eqNullSafe(F.lag(value).over(in_order))
    states = states.withColumn(START, F.when(opens, F.col(_SEQUENCE)))
    states = states.withColumn(START, F.last(START, ignorenulls=True).over(in_order))
    versions = _last(states, [*keys, START]).withColumn(END, F.lead(START).over(in_order))
    return versions.where(F.col(_KIND) == _UPSERT).select(*map(column, columns), START, END)


def _keys(flow: Flow) -> list[str]:
    return list(flow.settings.get("keys") or flow.settings["replace_using"])


def _expression(df: DataFrame, given: str | Column) -> Column:
    if not isinstance(given, str):
        return given
    return column(given) if given in df.columns else F.expr(given)


def _among(df: DataFrame, wanted: Sequence[str]) -> list[str]:
    """Columns as the DataFrame spells them. Spark reports one that it does not have."""
    spelling = {name.lower(): name for name in df.columns}
    plain = [name if name.lower() in spelling else names.split(name)[-1] for name in wanted]
    return [spelling.get(name.lower()) or df.select(column(name)).columns[0] for name in plain]


def _chosen(df: DataFrame, settings: Mapping[str, Any], only: str, without: str) -> list[str]:
    left_out = _among(df, settings.get(without) or ())
    return [name for name in _among(df, settings.get(only) or df.columns) if name not in left_out]
