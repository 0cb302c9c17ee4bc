"""The Lakeflow code of a table in a table config.

Each run gives a table a batch of rows, which its strategy applies. Lakeflow takes a batch into a
streaming table only through a flow that runs once, so such a flow has a new name in each update.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Any

from lhp import lineage, names
from lhp.checks.tables import refusal
from lhp.codes import shape
from lhp.codes import tables as codes
from lhp.diagnostics import Problem
from lhp.emit import literals, markers
from lhp.emit.python import template
from lhp.expand.python_text import parse
from lhp.kinds.modules import definitions
from lhp.kinds.table import STREAMED, Logic, TableBuild, is_scd, mode_of
from lhp.model import Call, Code, Origin, Secret, SecretText
from lhp.project.site import dig
from lhp.project.table_config import Table, TableConfig

DELETED, LOADED_AT = "_is_deleted", "_lhp_loaded_at"

_CSV = {"header": "true", "inferSchema": "true"}
_IN_LOGIC = "Read it in a .py logic file instead."


def render(config: TableConfig, build: TableBuild, place: str, bare: Mapping[str, str]) -> str:
    """Raises `Problem`. `place` is the end of the file's path.

    `bare` has the full name for each bare one in the logic, which Spark would not find.
    """
    table, spec, mode = build.table, build.table.spec, mode_of(build.table.spec)
    streams = bool(build.action.streaming)
    values = _logic(table, build.logic, bare) if build.logic.path else _source(config, table)
    # A flow's name keys its checkpoint, so the rule never changes.
    stem = re.sub(r"\W", lambda odd: f"_{ord(odd[0]):x}_", f"{table.schema}__{table.key}".lower())
    flow: Any = f"f_{stem}"
    if once := mode in ("standard", "cdc") and not streams:
        values["flow_prefix"], flow = f"{flow}_", Code("FLOW")
    values |= {"table": table.name, "mode": mode, "flow": flow, "once": once or None}
    if is_scd(spec):
        values |= {"view": f"v_{stem}"} | _merge(spec, streams)
    header = markers.header(place, config.origin.file)
    return template("python/table.py.j2").render(values, header=header, streams=streams)


def _logic(table: Table, logic: Logic, bare: Mapping[str, str]) -> dict[str, Any]:
    def rename(name: str) -> str | None:
        return bare.get(names.canonical(name))

    if logic.is_sql:
        return {"query": lineage.rename_sql(logic.text, rename) if bare else logic.text}
    for path in logic.imports.values():
        advice = "A logic file is deployed alone. Move the code into it, or into a library."
        raise Problem(refusal(table, "logic", what=f"logic that imports {path}", advice=advice))
    text = logic.text
    if bare:
        renamed = lineage.rename_python(text, None, {}, rename)
        for missed in renamed.missed:
            what, advice = f"the bare name '{missed.name}'", f"Write {rename(missed.name)}."
            origin = Origin(logic.path, line=missed.line, via=table.origin.at("logic"))
            raise Problem(codes.NOT_IN_LAKEFLOW(origin, table=table.name, what=what, advice=advice))
        text = renamed.text
    tree = parse(text)
    if any(map(_needs_a_module, ast.walk(tree))):
        return {"module": literals.block_string(text), "path": logic.path}
    if "result" not in definitions(tree):
        raise Problem(codes.NO_RESULT(table.origin.at("logic"), path=logic.path))
    return {"body": f"{text.rstrip()}\nreturn result"}


def _needs_a_module(node: ast.AST) -> bool:
    """Whether a piece of Python would mean something else, or nothing, inside a function."""
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__" or node.names[0].name == "*"
    if isinstance(node, ast.Name):
        rebinds = node.id in ("spark", "dbutils") and not isinstance(node.ctx, ast.Load)
        return rebinds or node.id in ("globals", "eval", "exec", "__name__")
    return isinstance(node, ast.Global)


def _source(config: TableConfig, table: Table) -> dict[str, Any]:
    system, origin = config.system_of(table)
    kind = system["type"]
    if kind in ("kusto", "custom") or dig(system, ("auth", "mode")) not in (None, "password"):
        what = f"`type: {kind}`" if kind != "sqlserver" else f"`mode: {system['auth']['mode']}`"
        raise Problem(codes.NOT_IN_LAKEFLOW(origin, table=table.name, what=what, advice=_IN_LOGIC))
    scope = dig(config.settings, ("defaults", "secret_scope")) or "lhp"
    auth = system.get("auth") if kind == "sqlserver" else None
    given = system | auth | {"auth": None, "mode": None} if isinstance(auth, dict) else system
    options = {
        key: _setting(key, value, scope, origin)
        for key, value in given.items()
        if key != "type" and value is not None
    }

    def take(key: str) -> str:
        if key not in options:
            raise Problem(shape.MISSING_KEY(origin, key=key, advice=f"A {kind} system needs it."))
        return options.pop(key)

    if kind == "sqlserver":
        if "url" not in options:
            url = ["jdbc:sqlserver://", take("host"), ";databaseName=", take("database")]
            options = {"url": _joined([*url, ";encrypt=true"])} | options
        options["dbtable"] = table.spec["source"]["object"]
        return {"format": "jdbc", "options": options, "location": []}
    location = [take("path")]
    if kind not in STREAMED:
        options = _CSV | options if kind == "csv" else options
        return {"format": kind, "options": options, "location": location}
    files = take("format")
    options = (
        {"cloudFiles.format": files} | ({"header": "true"} if files == "csv" else {}) | options
    )
    return {"format": "cloudFiles", "options": options, "location": location}


def _setting(key: str, value: Any, default_scope: str, origin: Origin) -> str:
    if isinstance(value, str):
        flag = getattr(value, "value", None)
        return str(flag).lower() if isinstance(flag, bool) else str(value)
    if not isinstance(name := dig(value, ("secret",)), str) or len(value) > 1:
        words = {"wanted": "text or {secret: name}", "found": "a mapping or list"}
        raise Problem(shape.WRONG_TYPE(origin.at(key), (), key=key, **words))
    scope, _, secret = name.rpartition("/")
    return SecretText((Secret(scope or default_scope, secret),))


def _joined(texts: list[str]) -> str:
    parts = [part for text in texts for part in getattr(text, "parts", (text,))]
    return SecretText(tuple(parts)) if Secret in map(type, parts) else "".join(texts)


def _merge(spec: dict[str, Any], streams: bool) -> dict[str, Any]:
    """The steps that prepare the rows, each a method of the DataFrame, and the flow's arguments."""
    merge, scd_type = spec.get("merge", {}), int(spec["strategy"][-1])
    keys, sequence = spec["business_key"], merge.get("sequence_by", [])
    is_snapshot, deletes = mode_of(spec) == "snapshot_cdc", merge.get("delete_mode", "soft")
    steps: list[tuple[str, tuple[Any, ...]]] = [
        ("where", (" AND ".join(f"{_column(key)} IS NOT NULL" for key in keys),))
    ]
    ranking = [f"{_column(column)} DESC" for column in sequence]
    arguments: dict[str, Any] = {"keys": keys, "stored_as_scd_type": scd_type}
    if marks := "delete_when" in merge:
        is_delete = Call("F.expr", (merge["delete_when"],))
        is_delete = Call("F.coalesce", (is_delete, Call("F.lit", (False,))))
        steps.append(("withColumn", (DELETED, is_delete)))
        ranking.append(f"{DELETED} DESC")
    without_deletes = [("where", (f"NOT {DELETED}",)), ("drop", (DELETED,))]
    if marks and deletes == "ignore":
        steps += without_deletes
        marks, ranking = False, ranking[:-1]
    if ranking and not streams:
        window = f"PARTITION BY {', '.join(map(_column, keys))} ORDER BY {', '.join(ranking)}"
        rank = Call("F.expr", (f"row_number() OVER ({window})",))
        steps += [("withColumn", ("_lhp_rank", rank)), ("where", ("_lhp_rank = 1",))]
        steps.append(("drop", ("_lhp_rank",)))
    elif not streams:
        steps.append(("dropDuplicates", (keys,)))
    if is_snapshot:
        steps += without_deletes if marks else []
    else:
        hidden = [] if sequence else [LOADED_AT]
        if not sequence:
            steps.append(("withColumn", (LOADED_AT, Call("F.current_timestamp"))))
        first, *more = sequence or hidden
        arguments["sequence_by"] = Call("F.struct", (first, *more)) if more else first
        if marks and (scd_type == 2 or deletes == "hard"):
            arguments["apply_as_deletes"] = DELETED
            hidden.append(DELETED)
        arguments["except_column_list"] = hidden or None
    if scd_type == 2:
        arguments["track_history_except_column_list"] = merge.get("ignore_columns") or None
    uses_functions = "withColumn" in dict(steps) or (len(sequence) > 1 and not is_snapshot)
    return {"steps": steps, "arguments": arguments, "uses_functions": uses_functions}


def _column(name: str) -> str:
    return names.join(names.split(name))
