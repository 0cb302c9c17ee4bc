"""Sandbox mode: reads stay shared, and writes go to the developer's own tables."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from lhp.codes import sandbox as codes
from lhp.compile.result import Compilation, Unit
from lhp.expand.sandbox import Sandbox
from lhp.model import Action, Diagnostic
from lhp.names import canonical


def plan_sandbox(shared: Compilation) -> Sandbox:
    """From the project as it is without a sandbox."""
    sandbox = Sandbox.load(shared.project, shared.options.env or "", shared.pipeline_names)
    graph = shared.graph
    inside = [action.pipeline in sandbox.pipelines for action in graph.actions]
    own = [table for table, writers in graph.tables.items() if any(inside[i] for i in writers)]
    tables = {(pipeline, table) for pipeline in sandbox.pipelines for table in own if "." in table}
    for action in graph.actions:
        if action.pipeline in sandbox.pipelines:
            tables.update((action.pipeline, canonical(name)) for name in _written(action))
    for index, read, producers in graph.links:
        pipeline, name = graph.actions[index].pipeline, canonical(read.name)
        if (
            inside[index]
            and (pipeline, name) not in graph.views
            and any(inside[i] for i in producers)
        ):
            tables.add((pipeline, name))
    return replace(sandbox, tables=frozenset(tables))


def _written(action: Action) -> list[str]:
    output = [action.output.table] if action.output and action.output.table else []
    return [*output, *action.side_tables]


def within(sandbox: Sandbox, unit: Unit) -> Unit:
    """The unit without the pipelines that the sandbox leaves out."""
    kept = sandbox.pipelines | {""}
    return replace(
        unit,
        flowgroups=tuple(f for f in unit.flowgroups if f.pipeline in kept),
        findings=tuple(f for f in unit.findings if f.pipeline in kept),
        incomplete=tuple(name for name in unit.incomplete if name in kept),
    )


def check(sandbox: Sandbox, shared: Compilation, result: Compilation) -> Iterator[Diagnostic]:
    """Looks at what came out, so that no way of naming a table can slip through."""
    for table, indices in shared.graph.tables.items():
        writers = [shared.graph.actions[index] for index in indices]
        outside = [action for action in writers if action.pipeline not in sandbox.pipelines]
        if 0 < len(outside) < len(writers):
            yield codes.MIXED_WRITERS(outside[0].origin, table=table, pipeline=outside[0].pipeline)
    for action in result.graph.actions:
        for table in _written(action):
            if sandbox.rename(action.pipeline, table):
                advice = "Write the name as one string, so that it can be renamed."
                yield codes.SHARED_WRITE(
                    action.origin, what=f"the shared table {table}", advice=advice
                )
        for read in action.reads:
            if sandbox.rename(action.pipeline, read.name):
                yield codes.SHARED_READ(action.origin_of(read), table=read.name)
