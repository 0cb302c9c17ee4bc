"""A table of a table config as an action: what it reads, and what it produces."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator
from itertools import accumulate, product
from typing import Any

from msgspec.structs import replace

from lhp import lineage
from lhp.codes import actions, order
from lhp.codes import tables as codes
from lhp.diagnostics import Problem, collecting
from lhp.expand import python_text
from lhp.kinds.build import Context, project_path
from lhp.kinds.statements import is_empty
from lhp.lineage import Lineage
from lhp.model import Action, Diagnostic, Origin, Output, OutputKind, Read, Record
from lhp.project.files import Files
from lhp.project.site import TextProblem
from lhp.project.table_config import Table, TableConfig

STREAMED = ("storage_stream", "d365_export", "synapse_link")
"""The systems that give each file once. The others give all their rows in each run."""


class Logic(Record, frozen=True):
    """Empty for a source table."""

    path: str = ""
    text: str = ""
    lineage: Lineage = Lineage()
    imports: dict[str, str] = {}
    """The path of each local module that it imports, by dotted name."""

    @property
    def is_sql(self) -> bool:
        return self.path.lower().endswith(".sql")

    def file_of(self, module: str) -> str:
        return self.imports.get(module, self.path)


class TableBuild(Record, frozen=True):
    table: Table
    action: Action
    logic: Logic
    reads: tuple[Read, ...]
    """What the logic names. The action has these only under `depends_on: auto`."""


def is_scd(spec: dict[str, Any]) -> bool:
    return spec.get("strategy") in ("scd1", "scd2")


def mode_of(spec: dict[str, Any]) -> str:
    """What a flowgroup's write would call it. A materialized view has none."""
    merge = spec.get("merge", {})
    if not is_scd(spec):
        return "standard" if spec.get("strategy") == "append" else ""
    deletes_missing_keys = merge.get("snapshot") and merge.get("delete_mode") != "ignore"
    return "snapshot_cdc" if deletes_missing_keys else "cdc"


def build_table(
    context: Context,
    config: TableConfig,
    table: Table,
    pipeline: str,
    found: list[Diagnostic],
    all_logic: bool,
) -> TableBuild:
    spec, system = table.spec, config.system_of(table)[0]
    is_auto = spec.get("depends_on") == "auto"
    logic = Logic(project_path(spec.get("logic", "")))
    if logic.path and (is_auto or all_logic):
        with collecting(found):
            logic = _read_logic(context.project.files, logic.path, table.origin.at("logic"))
    reads = tuple(
        Read(ref.name, "code", ref.streaming, ("logic",), logic.file_of(ref.module), ref.line)
        for ref in logic.lineage.references
    )
    if condition := spec.get("merge", {}).get("delete_when"):
        subqueries = lineage.of_sql(f"SELECT {condition}").references
        reads += tuple(Read(ref.name, "code", None, ("merge", "delete_when")) for ref in subqueries)
    streams = system.get("type") in STREAMED or logic.lineage.streams
    listed = enumerate(() if is_auto else spec.get("depends_on", ()))
    declared = tuple(Read(name, "declared", None, ("depends_on", i)) for i, name in listed)
    mode, strategy = mode_of(spec), spec.get("strategy", "")
    kind: OutputKind = "streaming_table" if mode else "materialized_view"
    files = [logic.path] if logic.path else []
    action = Action(
        pipeline,
        f"{table.schema}.{table.key}",
        strategy,
        f"table/{strategy}",
        table.origin,
        Output(kind, table.name, table.name, mode=mode),
        reads if is_auto else declared,
        streaming=streams or any(read.streaming for read in reads),
        doubts=tuple(_doubts(table, logic)),
        extras={"layer": table.layer, "labels": spec.get("tags", []), "files": files},
        spec=spec | {"resolved": {"system": system, "text": logic.text}} if context.details else {},
    )
    return TableBuild(table, action, logic, reads)


def _read_logic(files: Files, path: str, use: Origin) -> Logic:
    if not path.lower().endswith((".sql", ".py")):
        raise Problem(codes.LOGIC_TYPE(use, path=path))
    text = files.text(path, use)
    if path.lower().endswith(".py"):
        imports = _local_imports(files, path, use)
        modules = {name: files.text(file) for name, file in imports.items()}
        return Logic(path, text, lineage.of_python(text, None, modules), imports)
    if is_empty(text):
        raise Problem(actions.EMPTY_SQL(use, path=path))
    return Logic(path, text, lineage.of_sql(text))


def _local_imports(files: Files, path: str, use: Origin) -> dict[str, str]:
    """The modules beside the logic file or the config, in which reads may hide."""
    imports: dict[str, str] = {}
    pending = [(path, "")]
    for file, package in pending:
        try:
            tree = python_text.parse(files.text(file, use))
        except TextProblem as problem:
            raise problem.at(Origin(file, via=use)) from None
        for name, folder, end in product(
            _imported(tree, package), (posixpath.dirname(path), ""), (".py", "/__init__.py")
        ):
            candidate = posixpath.join(folder, name.replace(".", "/") + end)
            if name not in imports and candidate != path and files.exists(candidate):
                imports[name] = candidate
                pending.append((candidate, name.rpartition(".")[0] if end == ".py" else name))
    return imports


def _imported(tree: ast.Module, package: str) -> Iterator[str]:
    """The full name of all that may be a module, after the packages that hold it."""
    here = package.split(".")
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            base = here[: len(here) + 1 - level] if level else []
            for alias in node.names:
                parts = ".".join(filter(None, (*base, module, alias.name))).split(".")
                yield from accumulate(parts, "{}.{}".format)


def _doubts(table: Table, logic: Logic) -> Iterator[Diagnostic]:
    depends_on = table.spec.get("depends_on")
    for doubt in logic.lineage.doubts:
        origin = Origin(logic.file_of(doubt.module), line=doubt.line, via=table.origin.at("logic"))
        if doubt.kind == "syntax" and isinstance(depends_on, list):
            yield codes.UNCHECKED_LOGIC(origin, expression=doubt.expression)
        elif doubt.kind == "syntax" or depends_on == "auto":
            rule = order.UNPARSED if doubt.kind == "syntax" else order.RUNTIME_NAME
            yield replace(rule(origin, expression=doubt.expression), hint=codes.DECLARE)
