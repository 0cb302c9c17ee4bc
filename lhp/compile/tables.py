"""Compiles a table config: each table is a flowgroup of one action, all in one pipeline."""

from __future__ import annotations

import fnmatch
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lhp.checks import platform, reads
from lhp.checks import tables as table_checks
from lhp.codes import bundle as bundle_codes
from lhp.codes import order
from lhp.codes import tables as codes
from lhp.compile.outputs import code_folder
from lhp.compile.result import Compilation, Options, Unit
from lhp.diagnostics import collecting, suggest
from lhp.emit import bundle, yaml_text
from lhp.emit import tables as lakeflow
from lhp.emit.writer import Sweep
from lhp.expand.tokens import Tokens
from lhp.graph.link import Graph, Namespace
from lhp.graph.order import reachable
from lhp.kinds.build import Context
from lhp.kinds.table import TableBuild, build_table
from lhp.model import Diagnostic, Flowgroup, Origin
from lhp.names import TOKEN, canonical
from lhp.project.files import Files
from lhp.project.layout import Project
from lhp.project.resources import GENERATED_RESOURCES, pipeline_key
from lhp.project.settings import Settings
from lhp.project.site import Site, dig
from lhp.project.table_config import TableConfig, read_table_config

# Finding the nearest name compares it with every table, so only this many problems get one.
_SUGGESTIONS = 20


class TableCompilation(Compilation):
    """Its root is the config's folder. Tables are named `schema.table`, without a catalog."""

    config: TableConfig

    @property
    def pipeline(self) -> str:
        """Deployed tables hang on this name, so the rule never changes."""
        return _usable(Path(self.project.origin.file).stem)

    @cached_property
    def _checked(self) -> list[Diagnostic]:
        checks = (reads.doubts, _unfilled_names, _unknown_parents, reads.cycles)
        return [diagnostic for check in checks for diagnostic in check(self.graph)]

    def namespaces(self) -> dict[str, Namespace]:
        return {}

    def _about_the_whole(self) -> list[Diagnostic]:
        return []


def analyse_tables(path: Path, options: Options, *, all_logic: bool = True) -> TableCompilation:
    """Reads, links and checks a table config. What Lakeflow lacks is refused only with the code.

    Without `all_logic`, a logic file is opened only where the parents come from it.
    """
    path = Path(os.path.abspath(path))
    project = Project(Files(path.parent), {"name": path.parent.name}, Origin(path.name), [])
    tokens = Tokens(options.env or "dev", path.name, {}, {})
    result = TableCompilation(Context(project, tokens, details=options.details), options, [])
    result.settings, result.needs_order = Settings(path.name), True
    config = result.config = read_table_config(project.files, path.name, result.found)
    builds = [
        build_table(result.context, config, table, result.pipeline, result.found, all_logic)
        for table in config.tables
    ]
    result.flowgroups = [
        Flowgroup(a.pipeline, a.flowgroup, a.origin, (a,)) for a in (b.action for b in builds)
    ]
    # By what the logic reads, whatever depends_on says. This is the order that Lakeflow finds.
    actual = Graph([replace(build.action, reads=build.reads) for build in builds])
    result.found += _unlisted_parents(actual, result.graph)
    if options.code and result.ok:
        _add_code(result, builds, actual)
    result.units = [Unit(path.name, tuple(result.flowgroups), (), ())]
    return result


def compile_tables(path: Path, options: Options, catalog: str | None = None) -> TableCompilation:
    """Also plans the code and, given a catalog, the bundle. Nothing is written."""
    result = analyse_tables(path, options)
    folder = code_folder(result)
    code = os.path.normpath(f"{folder}/{result.pipeline}").replace(os.sep, "/")
    result.plan.files |= {f"{code}/{group.name}.py": group.code for group in result.flowgroups}
    result.plan.sweeps.append(Sweep(code, r".+\.py", depth=1))
    if catalog and options.bundle and result.ok:
        with collecting(result.found):
            _plan_bundle(result, catalog, folder)
    return result


def _usable(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def _unfilled_names(graph: Graph) -> Iterator[Diagnostic]:
    """Spark fills in `${x}` at run time, which matters if the name could then be a table's."""
    for index, read, producers in graph.links:
        if "${" in read.name and read.role == "code" and not producers:
            parts = TOKEN.sub("*", canonical(read.name)).split(".")
            if fnmatch.filter(graph.tables, ".".join(["*", *parts][-2:])):
                origin = graph.actions[index].origin_of(read)
                yield replace(order.RUNTIME_NAME(origin, expression=read.name), hint=codes.DECLARE)


def _unknown_parents(graph: Graph) -> Iterator[Diagnostic]:
    ambiguous = {(index, read.name) for index, read, _ in graph.ambiguous}
    unknown = [
        (index, read)
        for index, read, producers in graph.links
        if read.role == "declared" and not producers and (index, read.name) not in ambiguous
    ]
    for count, (index, read) in enumerate(unknown):
        tables = graph.tables if count < _SUGGESTIONS else ()
        choices = {name if "." in read.name else name.rpartition(".")[2] for name in tables}
        yield codes.UNKNOWN_PARENT(
            graph.actions[index].origin_of(read),
            table=graph.label(index),
            name=read.name,
            suggestion=suggest(read.name, choices),
        )


def _unlisted_parents(actual: Graph, graph: Graph) -> Iterator[Diagnostic]:
    for index, read, producers in actual.links:
        for parent in set(producers) - graph.parents[index]:
            if parent not in reachable(graph.parents, [index]):
                origin = actual.actions[index].origin_of(read)
                table, name = graph.label(index), graph.label(parent)
                yield codes.UNLISTED_PARENT(origin, table=table, parent=name)


def _add_code(result: TableCompilation, builds: list[TableBuild], actual: Graph) -> None:
    result.found += [*reads.cycles(actual), *table_checks.check_reads(builds, actual)]
    bare: dict[int, dict[str, str]] = defaultdict(dict)
    for index, read, producers in actual.links:
        if producers and "." not in canonical(read.name):
            bare[index][canonical(read.name)] = actual.label(producers[0])
    for index, (build, group) in enumerate(zip(builds, result.flowgroups, strict=True)):
        result.found += table_checks.check(result.config, build)
        with collecting(result.found):
            place = f"{group.pipeline}/{group.name}.py"
            code = lakeflow.render(result.config, build, place, bare[index])
            result.flowgroups[index] = replace(group, code=code)


def _plan_bundle(result: TableCompilation, catalog: str, folder: str) -> None:
    config, name, env = result.config, result.pipeline, result.options.env or "dev"
    if os.path.isabs(folder):
        result.found.append(bundle_codes.OUTSIDE_BUNDLE(None, folder=folder))
        return
    settings: dict[str, Any] = {
        "name": f"${{bundle.name}}_{name}",
        "catalog": catalog,
        "schema": config.tables[0].schema,
    }
    if recipients := dig(config.settings, ("notifications", "email", "to")):
        alerts = ["on-update-failure", "on-update-fatal-failure"]
        settings["notifications"] = [{"email_recipients": recipients, "alerts": alerts}]
    result.found += platform.pipeline(name, Site(settings, config.origin), result.flowgroups)
    for table in config.tables:
        system, origin = config.system_of(table)
        if isinstance(path := system.get("path"), str) and not re.match(r"/|\w\w+:", path):
            result.found.append(codes.LOCAL_PATH(origin.at("path"), path=path))
    key, files = pipeline_key(name), result.plan.files
    in_bundle = folder.removeprefix(".") if result.options.output else "generated/${bundle.target}"
    resource = bundle.pipeline_resource(name, settings, in_bundle, None, None)
    files.update([bundle.resource_file("pipeline", name, key, resource, env)])
    files.update([bundle.resource_file("pipeline", name, key, {"name": resource["name"]}, "")])
    if result.project.bundle_file:
        result.found += platform.bundle_file(result.project, env)
    else:  # written once and without a header, since it is the user's to complete
        files["databricks.yml"] = yaml_text.dump(
            {
                "bundle": {"name": _usable(result.project.name)},
                "include": [f"{GENERATED_RESOURCES}/*.yml"],
                "targets": {env: {"default": True}},
            }
        )
