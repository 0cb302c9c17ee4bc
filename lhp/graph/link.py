"""The one graph: which action feeds which."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from lhp.graph import order
from lhp.graph.order import Node
from lhp.model import Action, Read
from lhp.names import canonical, fitting

Namespace = tuple[str, str]
"""A pipeline's default catalog and schema, either of which may be unknown and so empty."""
Spelling = Callable[[str], str]
"""Gives the form in which names are compared."""


class Graph:
    """Actions are known by their index in `actions`."""

    def __init__(
        self,
        actions: Sequence[Action],
        namespaces: Mapping[str, Namespace] = {},
        spell: Spelling = canonical,
    ) -> None:
        self.actions, self._namespaces, self._spell = actions, namespaces, spell
        self.views: dict[tuple[str, str], list[int]] = defaultdict(list)
        """The producers of each view and temporary table, by pipeline and name."""
        self.tables: dict[str, list[int]] = defaultdict(list)
        """The writers of each table, by its fullest known name."""
        self.links: list[tuple[int, Read, list[int]]] = []
        """Each read with its reader and producers, which are none for an external source."""
        self.ambiguous: list[tuple[int, Read, list[str]]] = []
        self.parents: dict[int, set[int]] = {}
        self._loose: set[tuple[str, str]] = set()
        """The reads that name no view or table exactly, with their pipelines."""
        self._index()
        self._link()
        self.cycles = order.cycles(self.parents)
        if self.cycles:
            self._drop_reads_of_own_tables()
            self.cycles = order.cycles(self.parents)

    def qualified(self, name: str, pipeline: str, spell: Spelling | None = None) -> str:
        """A table's canonical name, completed by those defaults of the pipeline that are known."""
        spell = spell or self._spell
        name = spell(name)
        dots = name.count(".")
        if dots < 2 and pipeline in self._namespaces:
            for part in reversed(self._namespaces[pipeline][: 2 - dots]):
                if not part:
                    break
                name = f"{spell(part)}.{name}"
        return name

    def _index(self) -> None:
        for index, action in enumerate(self.actions):
            output = action.output
            if output and output.kind in ("view", "temp_table"):
                self.views[action.pipeline, self._spell(output.name)].append(index)
            elif output and output.table:
                self.tables[self.qualified(output.table, action.pipeline)].append(index)
            for table in action.side_tables:
                self.tables[self.qualified(table, action.pipeline)].append(index)
        self.views, self.tables = dict(self.views), dict(self.tables)

    def _link(self) -> None:
        views, spell = self.views, self._spell
        for index, action in enumerate(self.actions):
            parents = self.parents[index] = set()
            for read in action.reads:
                if producers := views.get((action.pipeline, spell(read.name))):
                    parents.update(producers)
                else:
                    producers = self._writers(index, read)
                    # An action that reads the table which it writes does not wait for itself.
                    parents.update([producer for producer in producers if producer != index])
                self.links.append((index, read, producers))

    def _writers(self, index: int, read: Read) -> list[int]:
        pipeline = self.actions[index].pipeline
        name = self.qualified(read.name, pipeline)
        if name in self.tables:
            return self.tables[name]
        self._loose.add((read.name, pipeline))
        fits = fitting(name, self._by_leaf.get(_leaf(name), ()))
        if len(fits) > 1:
            self.ambiguous.append((index, read, fits))
        return self.tables[fits[0]] if len(fits) == 1 else []

    @cached_property
    def _by_leaf(self) -> dict[str, list[str]]:
        return _by_leaf(self.tables)

    def _drop_reads_of_own_tables(self) -> None:
        """A view that reads a table and feeds that same table sees its earlier rows."""
        tangled = set().union(*order.tangles(self.parents))
        through_views = {
            index: [p for p in self.parents[index] if p in tangled and self.is_view(p)]
            for index in tangled
        }
        for writers in self.tables.values():
            if own := tangled.intersection(writers):
                for reader in order.reachable(through_views, own):
                    self.parents[reader] -= own

    def holds_when_spelt(self, spell: Spelling) -> bool:
        """Whether another spelling of the names is sure to give the same edges."""
        if any("{" in name for _, name in self.views):
            return False
        tables = {self.qualified(name, pipeline, spell) for name, pipeline in self._rivals}
        if len(tables) != len(set(self._rivals.values())):
            return False
        by_leaf = _by_leaf(tables)
        for name, pipeline in self._loose:
            full = self.qualified(name, pipeline, spell)
            if (pipeline, spell(name)) in self.views or fitting(full, by_leaf.get(_leaf(full), ())):
                return False
        return True

    @cached_property
    def _rivals(self) -> dict[tuple[str, str], str]:
        """The tables whose last name another table or a loose read has, or may come to have.

        The keys are their names as written, with their pipelines.
        """
        shared = {_leaf(self._spell(name)) for name, _ in self._loose}
        is_open = any("{" in leaf for leaf in (*shared, *self._by_leaf))
        return {
            (name, action.pipeline): self.qualified(name, action.pipeline)
            for leaf, tables in self._by_leaf.items()
            if is_open or len(tables) > 1 or leaf in shared
            for table in tables
            for action in (self.actions[index] for index in self.tables[table])
            for name in (action.output and action.output.table, *action.side_tables)
            if name
        }

    def is_view(self, index: int) -> bool:
        output = self.actions[index].output
        return output is not None and output.kind == "view"

    def roll_up(self, groups: Sequence[Node]) -> dict[Node, set[Node]]:
        """The parents of each group, given the group of each action."""
        rolled: dict[Node, set[Node]] = {key: set() for key in dict.fromkeys(groups)}
        for own, parents in zip(groups, self.parents.values(), strict=True):
            for parent in parents:
                if groups[parent] != own:
                    rolled[own].add(groups[parent])
        return rolled

    @cached_property
    def pipelines(self) -> dict[str, set[str]]:
        return self.roll_up([action.pipeline for action in self.actions])

    def label(self, index: int) -> str:
        """What people call an action's result."""
        action = self.actions[index]
        return (action.output.table or action.output.name) if action.output else action.name


def _leaf(name: str) -> str:
    return name.rpartition(".")[2]


def _by_leaf(tables: Iterable[str]) -> dict[str, list[str]]:
    by_leaf = defaultdict(list)
    for table in tables:
        by_leaf[_leaf(table)].append(table)
    return by_leaf
