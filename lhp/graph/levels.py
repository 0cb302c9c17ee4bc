"""The one graph, seen as tables, actions, flowgroups or pipelines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Literal

from msgspec.structs import replace

from lhp.graph import order
from lhp.graph.link import Graph
from lhp.model import Action, Origin, Record
from lhp.names import canonical

Level = Literal["table", "action", "flowgroup", "pipeline"]

NAME_AT: dict[Level, Callable[[Action], str]] = {
    "action": lambda action: f"{action.pipeline}.{action.flowgroup}.{action.name}",
    "flowgroup": lambda action: f"{action.pipeline}.{action.flowgroup}",
    "pipeline": lambda action: action.pipeline,
}


class Node(Record, frozen=True):
    name: str
    kind: str
    """That of a table's output, that of an action, or else the level."""
    wave: int
    """The length of its longest chain of parents."""
    parents: tuple[str, ...]
    external: tuple[str, ...]
    """The names that it reads and nothing in the project produces."""
    actions: tuple[int, ...]
    """Indexes into `Graph.actions`. For a table, its writers."""
    views: tuple[int, ...]
    """For a table, the actions of the views through which its writers read."""
    pipeline: str
    tags: tuple[str, ...]
    origin: Origin


Nodes = dict[str, Node]
"""By name, in the order of their waves and then of their names."""


def nodes_at(graph: Graph, level: Level = "table", *, temporary: bool = False) -> Nodes:
    """A table has its canonical name, and a sink without one is `pipeline/name`.

    Temporary tables are looked through like views, unless `temporary` makes them nodes, which are
    named as sinks are.
    """
    external = defaultdict(set)
    for index, read, producers in graph.links:
        if not producers:
            external[index].add(canonical(read.name))
    if level == "table":
        members, views, parents = _tables(graph, temporary)
    else:
        groups = [*map(NAME_AT[level], graph.actions)]
        members, views, parents = defaultdict(list), {}, graph.roll_up(groups)
        for index, name in enumerate(groups):
            members[name].append(index)
    nodes = {}
    for name, wave in waves(parents).items():
        actions = [graph.actions[index] for index in members[name]]
        first = next((a for a in actions if a.output and a.output.creates), actions[0])
        behind = sorted(views.get(name, ()))
        sources = {source for index in members[name] + behind for source in external.get(index, ())}
        nodes[name] = Node(
            name,
            _kind(first, level),
            wave,
            tuple(sorted(parents[name])),
            tuple(sorted(sources)),
            tuple(members[name]),
            tuple(behind),
            first.pipeline,
            tuple(sorted({tag for action in actions if action.extras for tag in _tags(action)})),
            first.origin,
        )
    return nodes


def _kind(action: Action, level: Level) -> str:
    if level == "table":
        return action.output.kind if action.output and action.output.kind != "view" else "table"
    return action.kind if level == "action" else level


def _tags(action: Action) -> Iterable[str]:
    """A table config's labels, and each Unity Catalog tag of the table as `key=value`."""
    yield from action.extras.get("labels", ())
    for key, value in action.extras.get("tags", {}).get("", {}).items():
        yield f"{key}={value}" if value else key


def code_files(action: Action) -> set[str]:
    """The SQL and Python files in which an action reads something, or a table's logic file."""
    return {read.file for read in action.reads if read.file}.union(action.extras.get("files", ()))


def _tables(
    graph: Graph, temporary: bool
) -> tuple[dict[str, list[int]], dict[str, set[int]], dict[str, set[str]]]:
    """The writers, the views and the parents of each table."""
    members = {name: list(dict.fromkeys(writers)) for name, writers in graph.tables.items()}
    # A link holds the very list that the graph has for the name which it resolved to.
    name_of = {id(writers): name for name, writers in graph.tables.items()}
    for index, action in enumerate(graph.actions):
        output = action.output
        if output and not output.table and output.kind in ("sink", "temp_table" * temporary):
            name = f"{action.pipeline}/{canonical(output.name)}"
            members.setdefault(name, []).append(index)
            if producers := graph.views.get((action.pipeline, canonical(output.name))):
                name_of[id(producers)] = name
    read_views: dict[int, list[int]] = defaultdict(list)
    read_tables: dict[int, list[str]] = defaultdict(list)
    for index, _, producers in graph.links:
        if id(producers) in name_of:
            read_tables[index].append(name_of[id(producers)])
        else:
            read_views[index] += producers
    views, parents = {}, {}
    for name, writers in members.items():
        readers = order.reachable(read_views, writers)
        views[name] = readers.difference(writers)
        parents[name] = {table for reader in readers for table in read_tables[reader]} - {name}
    # Where tables feed each other only with their earlier rows, the graph has cut those edges.
    for name in set().union(*order.tangles(parents)):
        awaited = {p for index in (*members[name], *views[name]) for p in graph.parents[index]}
        parents[name] = {table for table in parents[name] if awaited.intersection(members[table])}
    return members, views, parents


def waves(parents: Mapping[str, Collection[str]]) -> dict[str, int]:
    """Each node's wave, in the order of `Nodes`. Nodes that wait on each other share one."""
    leader = {name: name for name in parents}
    for tangle in order.tangles(parents):
        leader |= dict.fromkeys(tangle, min(tangle))
    condensed: dict[str, set[str]] = {name: set() for name in leader.values()}
    for name, own in parents.items():
        condensed[leader[name]] |= {leader[parent] for parent in own} - {leader[name]}
    wave = {name: number for number, stage in enumerate(order.stages(condensed)) for name in stage}
    return {name: number for number, name in sorted((wave[leader[n]], n) for n in parents)}


def parents_of(nodes: Nodes) -> dict[str, tuple[str, ...]]:
    """The form that the walks in `order` take."""
    return {name: node.parents for name, node in nodes.items()}


def only(nodes: Nodes, chosen: Collection[str]) -> Nodes:
    """The chosen nodes, each after those that it waited for through omitted ones."""
    chosen = set(chosen)
    if chosen >= nodes.keys():
        return nodes
    through = {name: () if name in chosen else node.parents for name, node in nodes.items()}
    parents = {
        name: (order.reachable(through, nodes[name].parents) & chosen) - {name} for name in chosen
    }
    return {
        name: replace(nodes[name], wave=wave, parents=tuple(sorted(parents[name])))
        for name, wave in waves(parents).items()
    }
