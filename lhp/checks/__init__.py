"""Rules that span actions. Each returns what it finds, and none changes anything."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from lhp.checks import identity, quarantine, reads, streams, writers
from lhp.codes import order
from lhp.graph.link import Graph
from lhp.model import Diagnostic, Flowgroup

_DOUBTS = {
    f"LHP-{rule.code}"
    for rule in (order.RUNTIME_NAME, order.UNPARSED, order.PIPELINE_CYCLE, order.AMBIGUOUS_TABLE)
}


def check(
    flowgroups: Sequence[Flowgroup], graph: Graph, incomplete: Collection[str]
) -> list[Diagnostic]:
    """`incomplete` names pipelines in which something failed: what they lack is no news."""
    return [
        *identity.flowgroups(flowgroups),
        *identity.actions(flowgroups),
        *identity.modules(flowgroups),
        *identity.views(graph),
        *identity.flows(graph),
        *writers.check(graph, incomplete),
        *reads.missing(graph, incomplete),
        *reads.misspelt_dependencies(graph),
        *reads.doubts(graph),
        *reads.cycles(graph),
        *streams.check(graph),
        *quarantine.check(graph),
    ]


def insisting_on_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Where a job is written or tables are run, an order that may be wrong is an error."""
    return [replace(d, severity="error") if d.code in _DOUBTS else d for d in diagnostics]


def doubts_in(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.code in _DOUBTS]
