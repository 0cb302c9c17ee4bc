"""Chooses nodes by dbt's notation, and by the options of a table config."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache, cached_property

from lhp.codes import tables as codes
from lhp.diagnostics import Problem, suggest
from lhp.graph import order
from lhp.graph.levels import Node, Nodes, code_files, parents_of
from lhp.graph.link import Graph
from lhp.model import Action, Origin
from lhp.names import canonical

Changed = Callable[[str], Collection[str]]
"""From a git reference to the canonical names of the tables that differ from it."""

_TERM = re.compile(
    r"(?:(?P<all>@)|(?P<up>\d{0,9}\+))?(?:(?P<method>\w+):)?(?P<value>.*?)(?P<down>\+\d{0,9})?",
    re.S,
)
_METHODS = ("tag", "path", "pipeline", "flowgroup", "layer", "changed")
_WAYS_OF_A_NAME = ("name", "tail", "table", "pipeline", "flowgroup", "layer", "path")
_WILDCARD = re.compile(r"[*?\[]")
_OPERATOR = re.compile(r"[@+:*?\[]")


@dataclass(frozen=True)
class Selection:
    select: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    with_ancestors: bool = False
    with_dependents: bool = False

    def __bool__(self) -> bool:
        return bool(self.select or self.exclude or self.tags or self.exclude_tags)


def select(
    graph: Graph, nodes: Nodes, selection: Selection, changed: Changed | None = None
) -> set[str]:
    """Raises `Problem` where a name or the whole matches nothing. Only `changed:` may do that."""
    matcher = _Matcher(graph, nodes, changed)
    chosen = matcher.union(selection.select) if selection.select else set(nodes)
    if selection.tags:
        chosen &= matcher.tagged(selection.tags)
    chosen = matcher.widened(chosen, -selection.with_ancestors, -selection.with_dependents)
    chosen -= matcher.union(selection.exclude) | matcher.tagged(selection.exclude_tags)
    if selection and not chosen and not matcher.asked_for_changes:
        raise Problem(codes.EMPTY_SELECTION(None))
    return chosen


class _Matcher:
    def __init__(self, graph: Graph, nodes: Nodes, changed: Changed | None) -> None:
        self.graph, self.nodes, self.changed = graph, nodes, changed
        self.parents = parents_of(nodes)
        self.asked_for_changes = False
        self.labels = cache(self._labels)

    @cached_property
    def children(self) -> dict[str, list[str]]:
        return order.reversed_edges(self.parents)

    def widened(self, names: set[str], up: int, down: int) -> set[str]:
        """A depth of -1 has no limit."""
        above = order.reachable(self.parents, names, up)
        return above | order.reachable(self.children, names, down) if down else above

    def tagged(self, tags: Iterable[str]) -> set[str]:
        wanted = (tag.strip() for listed in tags for tag in listed.split(","))
        return set().union(*(self.named("tag", tag) for tag in wanted))

    def union(self, selectors: Iterable[str]) -> set[str]:
        chosen: set[str] = set()
        for word in (w for text in selectors for w in re.sub(r"\s*,\s*", ",", text).split()):
            parts = [self.term(term) for term in word.strip(",").split(",")]
            # To dbt a comma means "and". Between plain names that could only give nothing.
            chosen.update(*([set.intersection(*parts)] if _OPERATOR.search(word) else parts))
        return chosen

    def term(self, text: str) -> set[str]:
        term = _TERM.fullmatch(text)
        assert term  # every part of the pattern is optional
        method = (term["method"] or "").lower()
        if method and method not in _METHODS:
            raise Problem(
                codes.BAD_SELECTOR(None, selector=text, suggestion=suggest(method, _METHODS))
            )
        if method == "changed":
            names = self.differing(term["value"] or "HEAD")
        else:
            names = self.named(method, term["value"])
        if term["all"]:
            return self.widened(self.widened(names, 0, -1), -1, 0)
        up, down = (int(mark.strip("+") or -1) if mark else 0 for mark in term.group("up", "down"))
        return self.widened(names, up, down)

    def differing(self, reference: str) -> set[str]:
        if self.changed is None:
            advice = "This command cannot compare with a commit."
            raise Problem(codes.BAD_SELECTOR(None, selector="changed:", suggestion=advice))
        self.asked_for_changes = True
        tables = set(self.changed(reference))
        writers = {index for table in tables for index in self.graph.tables.get(table, ())}
        return {
            name
            for name, node in self.nodes.items()
            if name in tables or writers.intersection(node.actions)
        }

    def named(self, method: str, value: str) -> set[str]:
        """Without a method: nodes by name, or else what a table, group or file of that name has."""
        pattern = value.lower().replace("\\", "/").removeprefix("./").rstrip("/")
        pattern = pattern if method else canonical(pattern)
        is_wild = bool(_WILDCARD.search(pattern))
        known: set[str] = set()
        for way in [method] if method else _WAYS_OF_A_NAME:
            labels = self.labels(way)
            matches = [pattern] if pattern in labels else []
            if is_wild:
                matches += [label for label in labels if fnmatchcase(label, pattern)]
            names = {name for label in matches for name in labels[label]}
            if way == "tail" and len(names) > 1 and not is_wild:
                choices = " or ".join(sorted(names)[:10])
                raise Problem(codes.AMBIGUOUS_SELECTOR(None, selector=value, names=choices))
            if names:
                return names
            known.update(labels if way != "path" or method else ())
        near = get_close_matches(pattern, sorted(known), n=3, cutoff=0.3) or sorted(known)[:3]
        hint = f"The nearest: {', '.join(near)}." if near else f"There is no {method or 'name'}."
        shown = f"{method}:{value}" if method else value
        raise Problem(codes.NO_MATCH(None, selector=shown, suggestion=hint))

    def _labels(self, way: str) -> dict[str, list[str]]:
        """The nodes that each label of one sort stands for."""
        labels: dict[str, list[str]] = {}
        for name, node in self.nodes.items():
            for label in self._labels_of(node, way):
                labels.setdefault(label.lower(), []).append(name)
        return labels

    def _labels_of(self, node: Node, way: str) -> Iterator[str]:
        actions = [self.graph.actions[index] for index in node.actions]
        if way == "name":
            yield node.name
        elif way == "tail":
            yield from _tails(node.name)
        elif way == "table":
            for table in (a.output.table for a in actions if a.output and a.output.table):
                yield from _tails(f".{canonical(table)}")
        elif way == "tag":
            yield from (form for tag in node.tags for form in (tag, tag.partition("=")[0]))
        elif way == "layer":
            yield from filter(None, (action.extras.get("layer") for action in actions))
        elif way == "path":
            actions += [self.graph.actions[index] for index in node.views]
            for file in {file for action in actions for file in _files(action)}:
                yield from (file[: cut.start()] for cut in re.finditer("/|$", file))
        else:
            yield from (getattr(action, way) for action in actions)


def _tails(name: str) -> Iterator[str]:
    return (name[cut.end() :] for cut in re.finditer("[./]", name))


def _files(action: Action) -> Iterator[str]:
    origin: Origin | None = action.origin
    while origin:
        yield origin.file
        origin = origin.via
    yield from code_files(action)
