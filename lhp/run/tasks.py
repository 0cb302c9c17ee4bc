"""The work of a run: one task for each table or sink."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from lhp.graph.link import Graph
from lhp.graph.order import reachable
from lhp.model import Action
from lhp.names import canonical


@dataclass(frozen=True)
class Task:
    name: str
    actions: tuple[int, ...]
    """Those whose flows it runs."""
    views: tuple[int, ...]
    """The actions of the views that those read."""
    parents: tuple[str, ...]


def task_name(graph: Graph, action: Action) -> str | None:
    """None for a mere view. What only its own pipeline can name is `pipeline/name`."""
    output = action.output
    if not output or (output.kind == "view" and not action.flows):
        return None
    if output.table and output.kind != "sink":
        return graph.qualified(output.table, action.pipeline)
    return f"{action.pipeline}/{canonical(output.name)}"


def plan_tasks(graph: Graph, chosen: Iterable[int], given: Collection[int] = ()) -> dict[str, Task]:
    """The tasks of the chosen actions, and of the temporary tables and quarantines behind them.

    Nothing is run for the sake of an action in `given`, whose rows come from elsewhere.
    """
    parents = {i: () if i in given else own for i, own in graph.parents.items()}
    names = {i: None if i in given else task_name(graph, a) for i, a in enumerate(graph.actions)}
    members = defaultdict(list)
    for index, name in names.items():
        members[name].append(index)
    public = {i for i, action in enumerate(graph.actions) if action.output and action.output.table}
    behind = {i: [p for p in own if p not in public] for i, own in parents.items()}
    wanted = {name for index in reachable(behind, chosen) if (name := names[index])}
    through_views = {i: [p for p in own if graph.is_view(p)] for i, own in parents.items()}
    # The order holds through whatever is left out.
    through_omitted = {i: () if names[i] in wanted else own for i, own in parents.items()}
    tasks = {}
    for name in sorted(wanted):
        own = members[name]
        upstream = reachable(through_omitted, (p for index in own for p in parents[index]))
        awaited = {other for i in upstream if (other := names[i]) and other in wanted} - {name}
        views = reachable(through_views, own).difference(own, given)
        tasks[name] = Task(name, tuple(own), tuple(sorted(views)), tuple(sorted(awaited)))
    return tasks
