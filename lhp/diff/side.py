"""One side of a comparison: a compiled project as tables, sinks and flows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import msgspec

from lhp.compile.result import Compilation
from lhp.compile.tables import TableCompilation
from lhp.diff import configs, effects, steps
from lhp.diff.bundle import Bundle
from lhp.diff.trace import Detail, Trace, leaf
from lhp.graph import order
from lhp.model import Action, Flowgroup, Module
from lhp.names import canonical
from lhp.project.site import dig

STREAMING_TABLE, MATERIALIZED_VIEW = "streaming table", "materialized view"
SINK, TEST = "sink", "test"

_encode = msgspec.msgpack.Encoder(enc_hook=str).encode

Key = tuple[str, str]
"""The scope in which a name counts, which is empty for a published table, and the name."""


@dataclass(eq=False)
class Dataset:
    key: Key
    kind: str
    pipeline: str
    writers: list[int] = field(default_factory=list)
    """The one that creates it comes first."""

    @property
    def name(self) -> str:
        return self.key[1]

    @property
    def private(self) -> bool:
        return bool(self.key[0])


@dataclass(frozen=True)
class Flow:
    name: str
    writer: int
    source: str
    """The view or table that it reads, as written."""
    trace: Trace
    chain: list[int]
    """The views that it runs through, the farthest first."""


class Side:
    """Actions are known by their index in the graph. Traces are made only where asked for."""

    def __init__(self, result: Compilation, known: dict[bytes, Trace]) -> None:
        """`known` has views' traces by all that they follow from, and serves both sides."""
        self._known = known
        self.result, self.graph, self.actions = result, result.graph, result.graph.actions
        self.bundle = Bundle(result)
        self.traces: dict[int, Trace] = {}
        self._groups = [flowgroup for flowgroup in result.flowgroups for _ in flowgroup.actions]
        self._metadata = result.project.config.get("operational_metadata", {}).get("columns") or {}
        self._namespaces = result.namespaces()
        self._flows: dict[Key, dict[str, Flow]] = {}
        self._views = {
            index: [parent for parent in parents if self._is_inlined(parent)]
            for index, parents in self.graph.parents.items()
        }
        self.datasets: dict[Key, Dataset] = {}
        self.dataset_of: dict[int, Dataset] = {}
        for index, action in enumerate(self.actions):
            if action.kind and (named := self._identity(action)):
                dataset = self.datasets.setdefault(named[0], Dataset(*named, action.pipeline))
                dataset.writers.append(index)
                self.dataset_of[index] = dataset
        self._join_private_tables()

    def _is_inlined(self, index: int) -> bool:
        return self.graph.is_view(index) and bool(self.actions[index].kind)

    def _identity(self, action: Action) -> tuple[Key, str] | None:
        output, pipeline = action.output, action.pipeline
        if action.kind.startswith("test/"):
            return (f"tests of {pipeline}", canonical(output.name if output else action.name)), TEST
        if "quarantine" in action.extras:
            return (f"sinks of {pipeline}", action.spec["resolved"]["names"]["dlq_sink"]), SINK
        if output is None or output.kind == "view":
            return None
        if output.kind == "sink":
            return (f"sinks of {pipeline}", output.name), SINK
        if output.kind == "temp_table":
            kind = MATERIALIZED_VIEW if action.streaming is False else STREAMING_TABLE
            return (pipeline, canonical(output.name)), kind
        name = self.graph.qualified(output.table, pipeline)
        return (pipeline if output.private else "", name), output.kind.replace("_", " ")

    def _join_private_tables(self) -> None:
        """Only the write that creates a table says whether it is private."""
        for dataset in list(self.datasets.values()):
            dataset.writers.sort(key=lambda index: not self._creates(index))
            owner = self.datasets.get((dataset.pipeline, dataset.name))
            if owner and not dataset.private and not self._creates(dataset.writers[0]):
                owner.writers += self.datasets.pop(dataset.key).writers
                self.dataset_of |= dict.fromkeys(dataset.writers, owner)

    def _creates(self, index: int) -> bool:
        output = self.actions[index].output
        return output is None or output.creates

    def creator(self, dataset: Dataset) -> Action:
        return self.actions[dataset.writers[0]]

    def flowgroup(self, dataset: Dataset) -> Flowgroup:
        return self._groups[dataset.writers[0]]

    def settings(self, dataset: Dataset) -> dict[str, Any]:
        return self.creator(dataset).spec["resolved"].get("settings") or {}

    def modules(self, action: Action) -> tuple[Module, ...]:
        groups = self.result.pipelines.get(action.pipeline, ())
        return next((group.modules for group in groups if group.name == action.flowgroup), ())

    def text(self, dataset: Dataset) -> tuple[object, object]:
        """All that its settings, and its flows, are made from. Equal text needs no trace."""
        index = dataset.writers[0]
        creator = self.actions[index]
        own = self._groups[index].modules, creator.kind, creator.spec, creator.extras
        flows = set(map(self._flow_text, order.reachable(self._views, dataset.writers)))
        return _encode(own), (self._namespaces.get(dataset.pipeline), self._metadata, flows)

    def _flow_text(self, index: int) -> bytes:
        action = self.actions[index]
        spec: dict[str, Any] = action.spec | {"name": None}
        if action.kind.startswith("write/"):  # a preset often changes the settings of every table
            snapshots = dig(spec, ("write_target", "snapshot_cdc_config"))
            resolved = action.spec["resolved"] | {"settings": None}
            spec |= {"write_target": snapshots, "resolved": resolved}
        return _encode((action.kind, action.flows, spec, self._groups[index].modules))

    def _view_text(self, index: int) -> bytes:
        """Its inputs are traced already, and equal traces are one object."""
        action = self.actions[index]
        views = (self.graph.views.get((action.pipeline, canonical(r.name))) for r in action.reads)
        inputs = [producers and id(self.traces.get(producers[0])) for producers in views]
        context = self._namespaces.get(action.pipeline), self._metadata
        return _encode((self._flow_text(index), inputs, context))

    def step(self, index: int) -> steps.Step:
        action = self.actions[index]
        read = partial(self._read, action.pipeline)
        return steps.Step(action, read, self._groups[index].modules, self._metadata)

    def _read(self, pipeline: str, name: str, streaming: bool | None) -> Trace:
        producers = self.graph.views.get((pipeline, canonical(name)))
        if not producers or producers[0] not in self.traces:
            table = canonical(name) if producers else self.graph.qualified(name, pipeline)
            table = self._bare.get(table, table)
            return leaf(table, table, streaming is not False)
        trace = self.traces[producers[0]]
        if streaming is False and any(s.label != "Python" for s in trace.streams):
            detail = Detail("a batch read of a stream", effects.UNJUDGED, "", "readMode")
            return replace(trace, details=trace.details | {detail})
        return trace

    @cached_property
    def _bare(self) -> dict[str, str]:
        """In a table config, logic may leave out the schema where only one table fits."""
        tables = self.graph.tables if isinstance(self.result, TableCompilation) else {}
        counts = Counter(table.rpartition(".")[2] for table in tables)
        return {name: t for t in tables if counts[name := t.rpartition(".")[2]] == 1}

    def _traced(self, views: Iterable[int]) -> list[int]:
        chain = order.reachable(self._views, views)
        stages = order.stages({index: self._views[index] for index in chain})
        ordered = [index for stage in stages for index in stage]
        for index in ordered:
            if index not in self.traces:
                if (key := self._view_text(index)) not in self._known:
                    self._known[key] = steps.trace_view(self.step(index))
                self.traces[index] = self._known[key]
        return ordered

    def flows(self, dataset: Dataset) -> dict[str, Flow]:
        """By name. A flow that has no name of its own has an empty one."""
        if dataset.key not in self._flows:
            flows = (flow for writer in dataset.writers for flow in self._flows_of(writer))
            self._flows[dataset.key] = {flow.name: flow for flow in flows}
        return self._flows[dataset.key]

    def _flows_of(self, writer: int) -> Iterable[Flow]:
        action = self.actions[writer]
        chain, values = self._traced(self._views[writer]), action.spec["resolved"]
        step = partial(self.step, writer)
        if values.get("mode") == "snapshot_cdc":
            trace = steps.trace_flow(step(), None)
        elif action.kind.startswith(("sink/", "write/streaming")):
            for name, *_, source in values["flows"]:
                views = self.graph.views.get((action.pipeline, canonical(source)), ())
                own = self._traced(filter(self._is_inlined, views))
                yield Flow(name, writer, source, steps.trace_flow(step(), source), own)
            return
        elif "quarantine" in action.extras:
            trace = steps.trace_quarantine(step())
        elif action.kind.startswith("table/"):
            trace = configs.trace_table(step())
        else:
            trace = steps.trace_view(step())
        yield Flow("".join(action.flows[:1]), writer, "", trace, chain)

    @cached_property
    def _readers(self) -> dict[Key, set[Key]]:
        readers: dict[Key, set[Key]] = {key: set() for key in self.datasets}
        for dataset in self.datasets.values():
            for index in order.reachable(self._views, dataset.writers):
                for parent in self.graph.parents[index] & self.dataset_of.keys():
                    readers[self.dataset_of[parent].key].add(dataset.key)
        return readers

    def downstream(self, dataset: Dataset) -> set[str]:
        start = {dataset.key}
        reached = (self.datasets[key] for key in order.reachable(self._readers, start) - start)
        return {self.label(reader) for reader in reached if reader.kind != TEST}

    def label(self, dataset: Dataset) -> str:
        """A sink that writes a table goes by the table's name."""
        action = self.creator(dataset)
        written = action.output.table if action.output else ""
        table = dig(action.extras, ("quarantine", "table")) or written
        is_named = dataset.kind == SINK and table
        return self.graph.qualified(table, dataset.pipeline) if is_named else dataset.name
