"""A table has one creator, in one pipeline, and writers that agree."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from lhp.checks.identity import is_copy, twice
from lhp.codes import order as codes
from lhp.graph.link import Graph
from lhp.model import Action, Diagnostic, Note, Origin, Output

Writer = tuple[Action, Output]


def check(graph: Graph, incomplete: Collection[str]) -> Iterator[Diagnostic]:
    for table, indices in graph.tables.items():
        actions = [graph.actions[index] for index in dict.fromkeys(indices)]
        writers = [
            (action, action.output)
            for action in actions
            if action.output
            and action.output.table
            and (
                not action.side_tables
                or graph.qualified(action.output.table, action.pipeline) == table
            )
        ]
        if len(writers) != 1 or not writers[0][1].creates:
            yield from _check_table(writers, incomplete)


def _place(action: Action) -> Origin:
    return action.origin.at("write_target", "table")


def _check_table(writers: list[Writer], incomplete: Collection[str]) -> Iterator[Diagnostic]:
    managed = [writer for writer in writers if writer[1].kind != "sink"]
    if not managed:
        return
    creator = next((writer for writer in managed if writer[1].creates), None)
    if creator is None:
        action, output = managed[0]
        if not any(writer.pipeline in incomplete for writer, _ in managed):
            yield codes.NO_CREATOR(_place(action), pipeline=action.pipeline, table=output.table)
        return
    first, table = creator[0], creator[1].table
    for action, output in writers:
        apart = output.private and creator[1].private and action.pipeline != first.pipeline
        if apart or is_copy(action, first):
            continue
        if output.creates and output.kind != "sink":
            advice = "One write creates a table. Others in its pipeline set `create_table: false`."
            yield twice("the table", table, _place(action), _place(first), advice)
        elif disagreement := _disagreement(creator, (action, output)):
            how, advice = disagreement
            note = Note("the table is created here", _place(first))
            yield codes.WRITERS_DISAGREE(
                _place(action), [note], table=table, how=how, advice=advice
            )


def _disagreement(creator: Writer, other: Writer) -> tuple[str, str] | None:
    (first, created), (action, output) = creator, other
    if output.kind != created.kind:
        kinds = " and a ".join(o.kind.replace("_", " ") for o in (created, output))
        return f"are a {kinds}", "Write to two tables."
    if action.pipeline != first.pipeline:
        how = f"are in the pipelines '{first.pipeline}' and '{action.pipeline}'"
        return how, "A table belongs to one pipeline. Move the write there."
    if output.mode != created.mode:
        return f"have the modes {created.mode} and {output.mode}", "A table takes one kind of flow."
    if output.shape != created.shape:
        return "differ in keys, sequence_by, SCD type or tracked columns", "Give them the same."
    return None
