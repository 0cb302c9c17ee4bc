"""Quarantines keep apart from each other."""

from __future__ import annotations

from collections.abc import Iterator

from lhp.checks.identity import twice
from lhp.codes import quality
from lhp.graph.link import Graph
from lhp.model import Action, Diagnostic, Note


def check(graph: Graph) -> Iterator[Diagnostic]:
    by_flow: dict[tuple[str, str], Action] = {}
    by_rows: dict[tuple[str, str], Action] = {}
    for action in graph.actions:
        if not (own := action.extras.get("quarantine")):
            continue
        first = by_flow.setdefault((action.pipeline, action.flows[0].lower()), action)
        if first is not action:
            advice = "A quarantine is named after its source. Let one read a view of its own."
            here, there = action.origin.at("source"), first.origin.at("source")
            yield twice("the flow", action.flows[0], here, there, advice)
        table = graph.qualified(own["table"], action.pipeline)
        first = by_rows.setdefault((table, own["source_table"]), action)
        if first is not action:
            here, there = (a.origin.at("quarantine", "source_table") for a in (action, first))
            yield quality.SHARED_QUARANTINE(here, [Note("first here", there)], **own)
