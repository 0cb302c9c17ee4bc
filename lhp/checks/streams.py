"""Streams are read as streams, and only from tables that can be streamed."""

from __future__ import annotations

from collections.abc import Iterator

from lhp.codes import order as codes
from lhp.graph.link import Graph
from lhp.model import Action, Diagnostic, Note, Read
from lhp.names import canonical

_CHANGING = {
    "cdc": "a CDC target",
    "snapshot_cdc": "a CDC target",
    "replace": "replaced key by key",
}


def check(graph: Graph) -> Iterator[Diagnostic]:
    actions = graph.actions
    wrong = [
        (index, read, producers[0])
        for index, read, producers in graph.links
        if read.streaming is not None
        and producers
        and actions[producers[0]].streaming is (not read.streaming)
        and "." not in canonical(read.name)
        and graph.is_view(producers[0])
    ]
    # Putting one read right changes what its action gives, so that action's readers wait.
    unsure = {index for index, _, _ in wrong}
    for index, read, producer in wrong:
        if producer not in unsure:
            yield _mismatch(actions[index], read, actions[producer])
    for index, read, producers in graph.links:
        if read.streaming and producers and not actions[index].skips_changes:
            yield from _changing(actions[index], read, actions[producers[0]])


def _in_sql(read: Read) -> bool:
    return read.key[-1] in ("sql", "sql_path")


def _mismatch(action: Action, read: Read, producer: Action) -> Diagnostic:
    origin, notes = action.origin_of(read), [Note("produced here", producer.origin.at("target"))]
    if read.streaming:
        advice = "Make the view a stream, with `readMode: stream` or `stream(...)` in its SQL."
        return codes.BATCH_AS_STREAM(origin, notes, name=read.name, advice=advice)
    if action.output and action.output.kind == "materialized_view":
        advice = "A materialized view reads batches. Load the view with `readMode: batch`."
    elif _in_sql(read):
        advice = f"Write stream({read.name})."
    elif action.is_test:
        advice = "Test the table that it feeds, or set `readMode: stream` if this test takes it."
    else:
        advice = "Give both the same `readMode`."
    return codes.STREAM_AS_BATCH(origin, notes, name=read.name, advice=advice)


def _changing(action: Action, read: Read, producer: Action) -> Iterator[Diagnostic]:
    output = producer.output
    if output is None or (read.role == "code" and not _in_sql(read)):  # Python may set options
        return
    if output.kind == "materialized_view":
        what, advice = (
            "a materialized view",
            "Read it as a batch, or set the option skipChangeCommits.",
        )
    elif output.mode in _CHANGING:
        what, advice = (
            _CHANGING[output.mode],
            "Load it with the option readChangeFeed or skipChangeCommits.",
        )
    else:
        return
    notes = [Note("written here", producer.origin.at("write_target"))]
    yield codes.CHANGING_SOURCE(
        action.origin_of(read), notes, table=read.name, what=what, advice=advice
    )
