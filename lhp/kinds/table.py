"""A table of a table config as an action: what it reads, and what it produces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from lhp import lineage
from lhp.codes import actions, order
from lhp.codes import tables as codes
from lhp.diagnostics import Problem, collecting
from lhp.expand import python_text
from lhp.kinds.build import Context, project_path
from lhp.lineage import Doubt, Lineage
from lhp.model import Action, Diagnostic, Origin, Output, OutputKind, Read
from lhp.project.site import TextProblem
from lhp.project.table_config import Table, TableConfig

STREAMED = ("storage_stream", "d365_export", "synapse_link")
"""The systems that give each file once. The others give all their rows in each run."""

_DECLARE = "If the logic is right, declare its parents as a list under `depends_on`, even as []."


@dataclass(frozen=True)
class TableBuild:
    table: Table
    action: Action
    path: str
    text: str
    """That of the logic file at `path`. Both are empty for a source table."""
    lineage: Lineage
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
    path, text, parsed = project_path(spec.get("logic", "")), "", Lineage()
    if path and (is_auto or all_logic):
        with collecting(found):
            text, parsed = _read_logic(context, path, table.origin.at("logic"))
    references = parsed.references
    reads = tuple(Read(r.name, "code", r.streaming, ("logic",), path, r.line) for r in references)
    listed = enumerate(() if is_auto else spec.get("depends_on", ()))
    declared = tuple(Read(name, "declared", None, ("depends_on", i)) for i, name in listed)
    mode, strategy = mode_of(spec), spec.get("strategy", "")
    kind: OutputKind = "streaming_table" if mode else "materialized_view"
    action = Action(
        pipeline,
        f"{table.schema}.{table.key}",
        strategy,
        f"table/{strategy}",
        table.origin,
        Output(kind, table.name, table.name, mode=mode),
        reads if is_auto else declared,
        streaming=system.get("type") in STREAMED
        or parsed.streams
        or any(r.streaming for r in reads),
        doubts=tuple(_doubts(table, path, parsed)),
        extras={"layer": table.layer, "labels": spec.get("tags", []), "files": [path] * bool(path)},
        spec=spec | {"resolved": {"system": system, "text": text}} if context.details else {},
    )
    return TableBuild(table, action, path, text, parsed, reads)


def _read_logic(context: Context, path: str, use: Origin) -> tuple[str, Lineage]:
    if not path.lower().endswith((".sql", ".py")):
        raise Problem(codes.LOGIC_TYPE(use, path=path))
    text = context.project.files.text(path, use)
    if path.lower().endswith(".py"):
        try:
            python_text.parse(text)
        except TextProblem as problem:
            raise problem.at(Origin(path, via=use)) from None
        return text, lineage.of_python(text)
    if not text.strip():
        raise Problem(actions.EMPTY_SQL(use, path=path))
    return text, lineage.of_sql(text)


def _doubts(table: Table, path: str, parsed: Lineage) -> Iterator[Diagnostic]:
    depends_on = table.spec.get("depends_on")
    # A table config has no tokens, so Spark would fill these in.
    variables = [Doubt("runtime", r.name, r.line) for r in parsed.references if "${" in r.name]
    for doubt in (*parsed.doubts, *variables):
        origin = Origin(path, line=doubt.line, via=table.origin.at("logic"))
        if doubt.kind == "runtime":
            if depends_on == "auto":
                yield replace(
                    order.RUNTIME_NAME(origin, expression=doubt.expression), hint=_DECLARE
                )
        elif isinstance(depends_on, list):
            yield codes.UNCHECKED_LOGIC(origin, expression=doubt.expression)
        else:
            yield replace(order.UNPARSED(origin, expression=doubt.expression), hint=_DECLARE)
