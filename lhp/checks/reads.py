"""Every view that is read exists, and the reads give an order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice, pairwise

from lhp.codes import order as codes
from lhp.diagnostics import nearest, suggest
from lhp.graph import order
from lhp.graph.link import Graph
from lhp.model import Diagnostic, Note
from lhp.names import canonical

# Finding the nearest name compares it with every view, so only this many problems get one.
_SUGGESTIONS = 50


def missing(graph: Graph, incomplete: Collection[str]) -> Iterator[Diagnostic]:
    owners: dict[str, int] = {}
    by_pipeline = defaultdict(list)
    for (pipeline, name), producers in graph.views.items():
        owners[name] = producers[0]
        by_pipeline[pipeline].append(name)
    ambiguous = {(index, read.name) for index, read, _ in graph.ambiguous}
    seen = set()
    for index, read, producers in graph.links:
        action = graph.actions[index]
        if producers:
            producer = graph.actions[producers[0]]
            crosses = producer.pipeline != action.pipeline and read.role != "declared"
            if crosses and _is_private_elsewhere(graph, producers, action.pipeline):
                notes = [Note("defined here", producer.origin.at("write_target"))]
                origin = action.origin_of(read)
                yield codes.FOREIGN_VIEW(origin, notes, name=read.name, owner=producer.pipeline)
            continue
        name = canonical(read.name)
        if "." in name or "${" in name or action.pipeline in incomplete or read.role == "declared":
            continue
        if (index, name) in seen or (index, read.name) in ambiguous:
            continue
        seen.add((index, name))
        origin = action.origin_of(read)
        choices = by_pipeline[action.pipeline] if len(seen) <= _SUGGESTIONS else []
        choices = [choice for choice in choices if choice != canonical(graph.label(index))]
        if name in owners and read.role != "table":
            owner = graph.actions[owners[name]]
            note = Note("defined here", owner.origin.at("target"))
            yield codes.FOREIGN_VIEW(origin, [note], name=read.name, owner=owner.pipeline)
        elif read.role == "source":
            suggestion = (
                suggest(name, choices) or "Give a table's name with its catalog and schema."
            )
            yield codes.UNKNOWN_VIEW(origin, name=read.name, suggestion=suggestion)
        elif read.role == "code":
            # `orders` beside the view `v_orders` is no slip.
            alike = [choice for choice in choices if choice.startswith(name[:2])]
            if match := nearest(name, alike, cutoff=0.85):
                yield codes.LIKELY_SLIP(origin, name=read.name, match=match)


def misspelt_dependencies(graph: Graph) -> Iterator[Diagnostic]:
    """A slip in `depends_on` loses the very edge that it was written for."""
    unmatched = (link for link in graph.links if link[1].role == "declared" and not link[2])
    for index, read, _ in islice(unmatched, _SUGGESTIONS):
        action = graph.actions[index]
        name = graph.qualified(read.name, action.pipeline)
        schema, _dot, leaf = name.rpartition(".")
        beside = [t.rpartition(".")[2] for t in graph.tables if t.rpartition(".")[0] == schema]
        if match := nearest(leaf, beside, cutoff=0.85):
            yield codes.LIKELY_SLIP(action.origin_of(read), name=read.name, match=match)


def _is_private_elsewhere(graph: Graph, writers: list[int], pipeline: str) -> bool:
    actions = [graph.actions[index] for index in writers]
    private = any(a.output and a.output.table and a.output.private for a in actions)
    return private and all(action.pipeline != pipeline for action in actions)


def doubts(graph: Graph) -> Iterator[Diagnostic]:
    for action in graph.actions:
        yield from action.doubts
    for index, read, tables in graph.ambiguous:
        origin = graph.actions[index].origin_of(read)
        yield codes.AMBIGUOUS_TABLE(origin, name=read.name, tables=" or ".join(tables))


def cycles(graph: Graph) -> Iterator[Diagnostic]:
    for cycle in graph.cycles:
        first, *rest = notes = _steps(graph, list(pairwise(cycle)))
        path = " → ".join(map(graph.label, cycle))
        yield codes.CYCLE(first.origin, rest if len(notes) <= 20 else (), path=path)
    if not graph.cycles:
        yield from _pipeline_cycles(graph)


def _pipeline_cycles(graph: Graph) -> Iterator[Diagnostic]:
    found = order.cycles(graph.pipelines)
    crossings = {
        (graph.actions[parent].pipeline, graph.actions[child].pipeline): (parent, child)
        for child, parents in (graph.parents.items() if found else ())
        for parent in sorted(parents)
    }
    for cycle in found:
        edges = [crossings[pair] for pair in pairwise(cycle)]
        first, *rest = _steps(graph, edges)
        steps = (
            f"{reader} reads {graph.label(parent)} from {writer}"
            for (writer, reader), (parent, _) in zip(pairwise(cycle), edges, strict=True)
        )
        yield codes.PIPELINE_CYCLE(first.origin, rest, path="; ".join(steps))


def _steps(graph: Graph, edges: list[tuple[int, int]]) -> list[Note]:
    """Where each edge's read is written."""
    wanted = set(edges)
    found: dict[tuple[int, int], Note] = {}
    for child, read, producers in graph.links:
        for parent in producers:
            if (parent, child) in wanted:
                origin = graph.actions[child].origin_of(read)
                found[parent, child] = Note(f"{graph.label(parent)} is read here", origin)
    return [found[edge] for edge in edges]
