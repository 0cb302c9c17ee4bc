"""Brings the table or sink of one task up to date."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame

from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.model import Action
from lhp.names import canonical
from lhp.run import cdc, delta, sinks
from lhp.run.access import refuse
from lhp.run.declarations import Dataset, Flow
from lhp.run.flows import Target
from lhp.run.pipeline import Pipeline
from lhp.run.quality import Count
from lhp.run.store import FOLDER, Entry

_APPENDS, _COMPUTED, _SINK = "streaming table", "materialized view", "sink"
_HOLD_NO_HISTORY = (_COMPUTED, "seed", "external")


@dataclass(frozen=True)
class Outcome:
    rows: int
    """Those written, or for CDC those changed."""
    expectations: list[Count]
    notes: list[str]


def update(pipeline: Pipeline, name: str, actions: Sequence[Action], refresh: bool) -> Outcome:
    with pipeline.modules:
        rows = _Update(pipeline, name, actions, refresh).run()
    return Outcome(rows, pipeline.quality.counts, pipeline.notes)


class _Update:
    def __init__(
        self, pipeline: Pipeline, name: str, actions: Sequence[Action], refresh: bool
    ) -> None:
        self._pipeline, self._name, self._refresh = pipeline, name, refresh
        self._actions = actions
        self._creator = next(a for a in (*actions, actions[0]) if not a.output or a.output.creates)

    def run(self) -> int:
        pipeline, output = self._pipeline, self._creator.output
        assert output
        for action in self._actions:
            with pipeline.running(action):
                self._create_side_tables(action)
        with pipeline.running(self._creator):
            if output.kind in ("sink", "view"):
                return self._fill_sinks()
            dataset = pipeline.declared.datasets[canonical(output.name)]
            if dataset.settings.get("row_filter"):
                refuse("`row_filter`")
            pipeline.spark.configure(dataset.settings.get("spark_conf") or {})
            spellings = dict.fromkeys(canonical(a.output.name) for a in self._actions if a.output)
            flows = [flow for own in spellings for flow in pipeline.declared.flows[own]]
            target, count = (
                self._compute(dataset) if dataset.function else self._feed(dataset, flows)
            )
            target.is_new = False
            target.save()
            return count

    def _create_side_tables(self, action: Action) -> None:
        """On Databricks, users create the tables of a quarantine themselves."""
        for table, ddl in action.extras.get("external_tables", {}).items():
            with sinks.SHARED_TABLES:
                if not self._pipeline.spark.catalog.tableExists(table):
                    self._pipeline.spark.sql(f"CREATE TABLE {table} {ddl}")

    def _target(self, dataset: Dataset, kind: str) -> Target:
        """The stored entry, or a new one where its rows and checkpoints cannot be carried on."""
        pipeline, entry = self._pipeline, self._pipeline.catalog.store.get(self._name)
        properties = dataset.settings.get("table_properties") or {}
        may_reset = str(properties.get("pipelines.reset.allowed")).lower() != "false"
        if entry and self._refresh and not may_reset:
            pipeline.notes.append("kept, since pipelines.reset.allowed is false")
        elif self._refresh or (entry and entry.kind != kind and entry.kind in _HOLD_NO_HISTORY):
            entry = None
        if entry and entry.kind != kind:
            reason = f"it changes from {entry.kind} to {kind}"
            raise Problem(codes.NEEDS_REFRESH(None, name=self._name, reason=reason))
        if entry and (reason := self._lost_source(entry)):
            # A sink would get every row again. A quarantine knows those that it has.
            if not may_reset or self._creator.kind.startswith("sink/"):
                raise Problem(codes.NEEDS_REFRESH(None, name=self._name, reason=reason))
            pipeline.notes.append(f"rebuilt, since {reason}")
            entry = None
        target = Target(
            pipeline, dataset, entry or Entry(self._name, kind), self._creator, not entry
        )
        pipeline.loads = target.entry.loads
        return target

    def _lost_source(self, entry: Entry) -> str:
        catalog = self._pipeline.catalog
        for name, followed in entry.sources.items():
            if name == FOLDER:
                if followed != catalog.store.base:
                    return "the project's folder has moved"
            elif (source := catalog.find(self._pipeline.spark, name)) and source.id != followed:
                return f"{name} was loaded afresh"
        return ""

    def _compute(self, dataset: Dataset) -> tuple[Target, int]:
        """A table with a query of its own, which is a streaming table if that is a stream."""
        pipeline, function = self._pipeline, dataset.function
        assert function
        stored = pipeline.catalog.store.get(self._name)
        streamed = dataset.kind == "table" and stored and stored.kind == _APPENDS
        target = self._target(dataset, _APPENDS if streamed else _COMPUTED)
        df = pipeline.checked(pipeline.evaluate(function), dataset)
        if df.isStreaming and dataset.kind != "table":
            advice = "Read a batch, or write a streaming table."
            raise Problem(
                codes.WRONG_MODE(None, name=dataset.name, found="a stream", advice=advice)
            )
        if df.isStreaming != bool(streamed):
            entry = Entry(
                self._name, _APPENDS if df.isStreaming else _COMPUTED, loads=pipeline.loads
            )
            target = Target(pipeline, dataset, entry, self._creator, True)
        if df.isStreaming:
            return target, _append(target, Flow(dataset.name, "append", function), df)
        df = target.fitted(df)
        return target, delta.write(df, target.location(), target.properties, "overwrite")

    def _feed(self, dataset: Dataset, flows: list[Flow]) -> tuple[Target, int]:
        """A streaming table."""
        self._pipeline.utilities.require_secrets(flows)
        first = flows[0]
        target = self._target(dataset, _APPENDS if first.kind == "append" else cdc.shape(first))
        entry = target.entry
        entry.done = [flow.name for flow in flows if flow.name in entry.done]
        due = [flow for flow in flows if flow.name not in entry.done]
        if first.kind == "append":
            return target, self._each(due, _append_checked, target)
        was_pending, entry.pending = entry.pending, True
        target.save()
        if first.kind == "snapshot":
            count = cdc.apply(target, first) if was_pending else 0
            count += cdc.log_snapshots(target, first)
        else:
            log = cdc.log_changes if first.kind == "cdc" else cdc.log_replacements
            count = self._each(due, log, target)
            count = cdc.apply(target, first) if count or was_pending or target.is_new else 0
        entry.pending = False
        return target, count

    def _each(self, flows: list[Flow], move: Callable[[Target, Flow], int], target: Target) -> int:
        count = 0
        for flow in flows:
            action = next((a for a in self._actions if flow.name in a.flows), self._creator)
            with self._pipeline.running(action):
                count += move(target, flow)
        return count

    def _fill_sinks(self) -> int:
        """That of a sink action, or the two of a quarantine."""
        declared, count = self._pipeline.declared, 0
        own = {name for action in self._actions for name in action.flows}
        flows = [(s, f) for s, all in declared.flows.items() for f in all if f.name in own]
        target = self._target(declared.datasets[flows[0][0]], _SINK)
        # What a sink has got cannot be taken back, so its checkpoints count from the start.
        target.is_new = False
        target.save()
        for sink, flow in flows:
            target.dataset = declared.datasets[sink]
            count += self._each([flow], _fill_sink, target)
        return count


def _append(target: Target, flow: Flow, df: DataFrame) -> int:
    return target.append(flow, target.fitted(df), target.location(), target.properties)


def _append_checked(target: Target, flow: Flow) -> int:
    return _append(target, flow, target.pipeline.checked(target.rows_of(flow), target.dataset))


def _fill_sink(target: Target, flow: Flow) -> int:
    target.pipeline.utilities.require_secrets(target.dataset)
    count = (sinks.call_handler if target.dataset.function else sinks.fill_sink)(target, flow)
    target.save()
    return count
