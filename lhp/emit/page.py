"""The graph as one HTML file, which needs no network."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from lhp.graph.levels import Level, Node, Nodes, code_files, waves
from lhp.graph.link import Graph
from lhp.model import Origin
from lhp.project.files import Files
from lhp.project.locate import Locator
from lhp.project.schemas import shipped

MAX_NODES_AT_FIRST = 150
"""With more, the page opens on the pipelines, or on a table config's layers."""

_SOURCE_WIDTH = 200


class Page:
    """Finding each node's source line is the slow part, so a run keeps one and renders it often."""

    def __init__(
        self, graph: Graph, nodes: Nodes, files: Files, title: str, level: Level = "table"
    ) -> None:
        self._title, self._names = title, list(nodes)
        layers = {
            n: graph.actions[node.actions[0]].extras.get("layer") for n, node in nodes.items()
        }
        group_of = {name: layers[name] or node.pipeline for name, node in nodes.items()}
        groups: dict[str, set[str]] = {group: set() for group in group_of.values()}
        for name, node in nodes.items():
            groups[group_of[name]].update(group_of[parent] for parent in node.parents)
        group_waves = waves(groups)
        number = {name: index for index, name in enumerate(nodes)}
        group_number = {name: index for index, name in enumerate(group_waves)}
        locator = Locator(files, file_by_file=True)
        by_file = sorted(nodes.values(), key=lambda node: (node.origin.via or node.origin).file)
        places = {node.name: list(_places(node, locator)) for node in by_file}
        has_groups = level != "pipeline" and len(groups) > 1
        self._data: dict[str, Any] = {
            "noun": level,
            "groupNoun": "layer" if any(layers.values()) else "pipeline",
            "hasGroups": has_groups,
            "opensOnGroups": has_groups and len(nodes) > MAX_NODES_AT_FIRST,
            "groups": [
                {
                    "name": name,
                    "wave": wave,
                    "parents": sorted(group_number[parent] for parent in groups[name] - {name}),
                }
                for name, wave in group_waves.items()
            ],
            "nodes": [
                {
                    "name": name,
                    "kind": node.kind.replace("_", " "),
                    "wave": node.wave,
                    "parents": [number[parent] for parent in node.parents],
                    "group": group_number[group_of[name]],
                    "external": node.external,
                    "tags": node.tags,
                    "files": sorted(_logic_files(graph, node)),
                    "places": places[name],
                }
                for name, node in nodes.items()
            ],
        }
        loader = FileSystemLoader(Path(shipped("templates"), "graph"))
        environment = Environment(loader=loader, autoescape=True, keep_trailing_newline=True)
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        self._template = environment.get_template("page.html.j2")

    def render(
        self,
        status: Mapping[str, str] = {},
        notes: Mapping[str, str] = {},
        *,
        refresh: bool = False,
    ) -> str:
        """A status is waiting, running, succeeded, failed or skipped, and a note says more.

        With `refresh` the page reloads itself every two seconds, and keeps what it shows.
        """
        run = {
            "status": [status.get(name, "") for name in self._names] if status else [],
            "notes": [notes.get(name, "") for name in self._names] if notes else [],
            "refresh": refresh,
        }
        return self._template.render(title=self._title, data=self._data | run)


def _logic_files(graph: Graph, node: Node) -> set[str]:
    if node.kind == "pipeline":
        return set()
    return {file for i in (*node.actions, *node.views) for file in code_files(graph.actions[i])}


def _places(node: Node, locator: Locator) -> Iterator[tuple[str, str]]:
    """Where it is written, and then each use of a template or blueprint that led there."""
    origin: Origin | None = node.origin
    while origin:
        place = locator.locate(origin)
        yield f"{place.file}:{place.line}", place.source.strip()[:_SOURCE_WIDTH]
        origin = origin.via
