"""Reads the files in `unit_tests/`, and finds what their names stand for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lhp.codes import expansion
from lhp.codes import run as codes
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem, collecting, suggest
from lhp.graph.link import Graph
from lhp.graph.order import reachable
from lhp.kinds.build import project_path
from lhp.model import Action, Diagnostic, Origin
from lhp.names import canonical, fitting
from lhp.project.conform import conform
from lhp.project.site import Site, dig
from lhp.run.rows import Rows, read_csv

FOLDER = "unit_tests"


@dataclass(frozen=True)
class Named:
    """A view or a table."""

    name: str
    pipeline: str
    """Empty for a table."""
    actions: tuple[int, ...]
    """Those that produce it."""


@dataclass(frozen=True)
class Given:
    input: Named
    origin: Origin
    rows: Rows
    types: str
    """DDL, in which the later of two definitions of a column wins."""


@dataclass(frozen=True)
class UnitTest:
    name: str
    origin: Origin
    target: Named
    given: list[Given]
    rows: Rows | None
    violations: dict[str, int]
    fails: str


def read_tests(result: Compilation, found: list[Diagnostic]) -> list[UnitTest]:
    files, tests = result.project.files, dict[str, UnitTest]()
    for path in files.walk(FOLDER, (".yaml", ".yml")):
        with collecting(found):
            data, origin = files.document(path)
            site = Site(data or {FOLDER: []}, origin, result.context.tokens)
            for index, spec in enumerate(conform(site, FOLDER, found)[FOLDER]):
                with collecting(found):
                    test = _test(result, spec, origin.at(FOLDER, index))
                    if tests.setdefault(test.name, test) is not test:
                        words = {"what": "the test", "name": test.name}
                        found.append(expansion.DEFINED_TWICE(test.origin, (), **words))
    return list(tests.values())


def _test(result: Compilation, spec: dict[str, Any], origin: Origin) -> UnitTest:
    graph, expect = result.graph, spec["expect"]
    if not expect:
        raise _bad(origin.at("expect"), "it expects nothing", "Give rows, violations or fails.")
    target = _find(
        list(_produced(graph)), spec["target"], spec, origin.at("target"), "in the project"
    )
    upstream = reachable(graph.parents, target.actions)
    inputs = [own for own in _produced(graph) if own != target and upstream & {*own.actions}]
    inputs += {
        Named(graph.qualified(read.name, graph.actions[index].pipeline), "", ())
        for index, read, producers in graph.links
        if index in upstream and not producers
    }
    given: list[Given] = []
    for index, own in enumerate(spec["given"]):
        at = origin.at("given", index)
        named = _find(inputs, own["input"], own, at.at("input"), f"upstream of {target.name}")
        if any(other.input == named for other in given):
            raise _bad(at, f"{named.name} is given twice", "Keep one.")
        types = [_types(graph.actions[action]) for action in named.actions] + [own.get("schema")]
        own_rows = _rows(result, own, at) or Rows.of([], [], at)
        given.append(Given(named, at, own_rows, ",\n".join(filter(None, types))))
    rows = _rows(result, expect, origin.at("expect"))
    violations, fails = expect.get("violations", {}), expect.get("fails", "")
    if fails and (rows or violations):
        raise _bad(origin.at("expect"), "a run that fails has no rows or counts", "Keep one.")
    return UnitTest(spec["name"], origin, target, given, rows, violations, fails)


def _produced(graph: Graph) -> Iterator[Named]:
    for (pipeline, name), actions in graph.views.items():
        yield Named(name, pipeline, tuple(actions))
    for name, actions in graph.tables.items():
        yield Named(name, "", tuple(actions))


def _find(known: list[Named], name: str, spec: dict[str, Any], origin: Origin, where: str) -> Named:
    known = [own for own in known if own.pipeline in ("", spec.get("pipeline", own.pipeline))]
    fits = fitting(canonical(name), {own.name for own in known})
    found = [own for own in known if own.name in fits]
    if len(found) > 1:
        choices = ", ".join(sorted(f"{own.pipeline}/{own.name}".lstrip("/") for own in found))
        raise _bad(origin, f"{name} may be {choices}", "Give the full name, or the `pipeline`.")
    if not found:
        problem = f"there is no view or table {name} {where}"
        raise _bad(origin, problem, suggest(name, {own.name for own in known}))
    return found[0]


def _types(action: Action) -> str | None:
    """The types that a load or a table declares."""
    resolved = action.spec.get("resolved", {})
    options = {key.lower(): value for key, value in (resolved.get("options") or {}).items()}
    declared = resolved.get("schema") or dig(resolved, ("settings", "schema"))
    return declared or options.get("cloudfiles.schemahints")


def _rows(result: Compilation, spec: dict[str, Any], origin: Origin) -> Rows | None:
    if "file" in spec and "rows" in spec:
        raise _bad(origin, "it has both `rows` and `file`", "Keep one.")
    if path := project_path(spec.get("file", "")):
        use = origin.at("file")
        return read_csv(result.project.files.text(path, use), Origin(path, via=use))
    rows, origin = spec.get("rows"), origin.at("rows")
    if isinstance(rows, str):
        return read_csv(rows, origin)
    return None if rows is None else Rows.of(rows, [origin.at(n) for n in range(len(rows))], origin)


def _bad(origin: Origin, problem: str, advice: str) -> Problem:
    return Problem(codes.BAD_TEST(origin, problem=problem, advice=advice))
