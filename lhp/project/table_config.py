"""Reads a table config: layers of tables, each with a source or a logic file."""

from __future__ import annotations

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lhp import names
from lhp.codes import actions, order, shape
from lhp.codes import tables as codes
from lhp.diagnostics import Problem, collecting, has_errors, nearest, suggest
from lhp.model import Diagnostic, Note, Origin
from lhp.project.conform import conform
from lhp.project.files import Files
from lhp.project.site import Site, dig

_RESERVED = ("systems", "defaults", "notifications")
_NEEDED_BY_SYSTEM = {"csv": "path", "json": "path", "parquet": "path", "custom": "class"}


class Table(Struct):
    layer: str
    schema: str
    key: str
    origin: Origin
    spec: dict[str, Any] = {}
    """Empty if the table has errors. It then still stands for its name."""

    @property
    def name(self) -> str:
        return names.join((self.schema, self.key))


class TableConfig(Struct):
    origin: Origin
    settings: dict[str, Any]
    """The reserved top-level keys."""
    tables: list[Table]
    """By name, so that the order in the file changes nothing."""

    def system_of(self, table: Table) -> tuple[dict[str, Any], Origin]:
        """Empty for a table with logic."""
        name = dig(table.spec, ("source", "system"))
        return dig(self.settings, ("systems", name)) or {}, self.origin.at("systems", name)


def read_table_config(files: Files, path: str, found: list[Diagnostic]) -> TableConfig:
    """Raises `Problem` only if the file is no mapping in YAML."""
    data, origin = files.document(path)
    if not isinstance(data, dict):
        conform(Site(data, origin), "table_config", found)
    config = TableConfig(origin, {}, [])
    with collecting(found):
        reserved = {key: data[key] for key in _RESERVED if key in data}
        config.settings = conform(Site(reserved, origin), "table_config", found)
    for name, system in config.settings.get("systems", {}).items():
        if (key := _NEEDED_BY_SYSTEM.get(system["type"])) and not system.get(key):
            advice = f"A {system['type']} system needs it."
            found.append(shape.MISSING_KEY(origin.at("systems", name), key=key, advice=advice))
    for layer in (key for key in data if key not in _RESERVED):
        with collecting(found):
            for key, own in _tables_in(layer, data[layer], origin.at(layer), found).items():
                schema = dig(own, ("table_schema",))
                schema = str(schema) if isinstance(schema, str) else layer
                table = Table(layer, schema, key, origin.at(layer, "tables", key))
                config.tables.append(table)
                with collecting(found):
                    table.spec = _checked(table, {} if own is None else own, data)
    if not config.tables and not has_errors(found):
        found.append(codes.NO_TABLES(Origin(path, line=1), file=path))
    config.tables = _distinct(config.tables, found)
    return config


def _distinct(tables: list[Table], found: list[Diagnostic]) -> list[Table]:
    first: dict[str, Table] = {}
    for table in tables:
        if (other := first.setdefault(names.canonical(table.name), table)) is not table:
            note, advice = Note("first here", other.origin), "Rename one, or set `table_schema`."
            words = {"what": "the table", "name": table.name, "advice": advice}
            found.append(order.TWICE(table.origin, [note], **words))
    return [first[name] for name in sorted(first)]


def _tables_in(layer: str, data: Any, origin: Origin, found: list[Diagnostic]) -> dict[str, Any]:
    tables = dig(data, ("tables",))
    if tables is None and (match := nearest(layer, _RESERVED)):
        raise Problem(shape.MISTYPED_KEY(origin, key=layer, match=match))
    # The tables are checked one by one, so that each of the sound ones is still linked.
    envelope = data | {"tables": {}} if isinstance(tables, dict) else data
    site = Site({} if data is None else envelope, origin)
    checked = conform(site, "table_config#layer", found)
    return tables if isinstance(tables, dict) else dict(checked["tables"])


def _checked(table: Table, data: Any, whole: dict[str, Any]) -> dict[str, Any]:
    at = table.origin.at
    errors: list[Diagnostic] = []
    spec: dict[str, Any] = {}
    with collecting(errors):
        spec = conform(Site(data, table.origin), "table_config#table", errors)
    errors = [replace(diagnostic, severity="error") for diagnostic in errors]  # unknown keys too
    for part, place in ((table.schema, at("table_schema")), (table.key, at())):
        if names.ILLEGAL_PART.search(part):
            advice = "Each part has 1 to 255 characters, without a dot, space or slash."
            errors.append(actions.BAD_TABLE_NAME(place, name=part, advice=advice))
    keyed = [f"`{key}`" for key in ("unknown_member", "surrogate_key") if spec.get(key)]
    keyed += [f"`strategy: {s}`" for s in ("scd1", "scd2") if spec.get("strategy") == s]
    if keyed and not spec.get("business_key"):
        errors.append(shape.MISSING_KEY(at(), key="business_key", advice=f"{keyed[-1]} needs it."))
    if isinstance(spec.get("depends_on"), str):
        spec["depends_on"] = "auto"
        if "source" in spec:
            errors.append(codes.AUTO_WITHOUT_LOGIC(at("depends_on"), table=table.name))
    systems = whole.get("systems") or {}
    name = dig(spec, ("source", "system"))
    if name and isinstance(systems, dict) and name not in systems:
        suggestion = suggest(name, systems) or "Declare it under `systems`."
        errors.append(
            codes.UNKNOWN_SYSTEM(at("source", "system"), name=name, suggestion=suggestion)
        )
    if errors:
        raise Problem(*errors)
    return dict(spec)
