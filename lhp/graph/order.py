"""Walks over any graph, given as each node's parents. None of them recurses."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", int, str, tuple[str, str])


def reversed_edges(parents: Mapping[Node, Iterable[Node]]) -> dict[Node, list[Node]]:
    children: dict[Node, list[Node]] = {node: [] for node in parents}
    for node, own in parents.items():
        for parent in own:
            children[parent].append(node)
    return children


def stages(parents: Mapping[Node, Collection[Node]]) -> list[list[Node]]:
    """Nodes by the length of their longest chain of parents. Those behind a cycle are left out."""
    children = reversed_edges(parents)
    waiting = {node: len(own) for node, own in parents.items()}
    stage = [node for node, count in waiting.items() if not count]
    result = []
    while stage:
        result.append(sorted(stage))
        stage = []
        for node in result[-1]:
            for child in children[node]:
                waiting[child] -= 1
                if not waiting[child]:
                    stage.append(child)
    return result


def reachable(
    edges: Mapping[Node, Iterable[Node]], start: Iterable[Node], depth: int = -1
) -> set[Node]:
    """`start` and all that is at most `depth` edges from it, or at any distance by default."""
    seen = set(start)
    level = set(seen)
    while level and depth:
        level = {other for node in level for other in edges[node]} - seen
        seen |= level
        depth -= 1
    return seen


def tangles(parents: Mapping[Node, Collection[Node]]) -> list[set[Node]]:
    """The groups in which every node waits on every other, by Kosaraju's algorithm."""
    # Most nodes come after all their parents, and so are in no cycle.
    settled: set[Node] = set()
    for node, own in parents.items():
        if settled.issuperset(own):
            settled.add(node)
    rest: dict[Node, list[Node]] = {
        n: [p for p in own if p not in settled] for n, own in parents.items() if n not in settled
    }
    finished: list[Node] = []
    seen: set[Node] = set()
    stack = [(node, False) for node in rest]
    while stack:
        node, done = stack.pop()
        if done:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend((parent, False) for parent in rest[node])
    children = reversed_edges(rest)
    groups = []
    for root in reversed(finished):
        if root in seen:
            seen.remove(root)
            group = [root]
            for node in group:
                joining = seen.intersection(children[node])
                seen -= joining
                group += joining
            if len(group) > 1 or root in rest[root]:
                groups.append(set(group))
    return sorted(groups, key=min)


def cycles(parents: Mapping[Node, Collection[Node]]) -> list[list[Node]]:
    """One shortest cycle in each tangle, from parent to child, ending where it starts."""
    return [_cycle(parents, group) for group in tangles(parents)]


def _cycle(parents: Mapping[Node, Collection[Node]], group: set[Node]) -> list[Node]:
    start = min(group)
    child_of: dict[Node, Node] = {}
    queue = deque([start])
    while start not in child_of:
        node = queue.popleft()
        for parent in sorted(group.intersection(parents[node])):
            if parent not in child_of:
                child_of[parent] = node
                queue.append(parent)
    path = [start, child_of[start]]
    while path[-1] != start:
        path.append(child_of[path[-1]])
    return path
