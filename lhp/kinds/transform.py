"""Transforms: actions that make a view or a temporary table from others."""

from __future__ import annotations

from lhp import lineage, names
from lhp.kinds import modules, parts
from lhp.kinds.build import Build
from lhp.kinds.columns import column_rules
from lhp.kinds.metadata import FUNCTIONS_IMPORT, defined_columns
from lhp.kinds.quality import data_quality

__all__ = ["data_quality", "python", "schema", "sql", "temp_table"]


def sql(build: Build) -> None:
    build.read_sources(streaming=None)
    parts.view(build, query=build.sql())


def python(build: Build) -> None:
    spec, parameters = build.spec, build.parameters()
    streaming = build.is_stream("batch")
    sources = build.read_sources(streaming)
    entry = lineage.Entry(spec["function_name"], (lineage.UNKNOWN, lineage.SPARK, parameters))
    used = modules.use(build, ("module_path",), ("function_name",), entry)
    build.streaming = streaming or None
    parts.view(
        build,
        entry=used.reference,
        reader=parts.reader(streaming),
        sources=sources,
        parameters=parameters,
    )


def schema(build: Build) -> None:
    build.streaming = build.is_stream("stream")
    (source,) = build.read_sources(build.streaming)
    rules = column_rules(build)
    renames = {rule.source: rule.target for rule in rules if rule.source != rule.target}
    casts = [(rule.target, names.quote(rule.target), rule.type) for rule in rules if rule.type]
    strict = build.spec["enforcement"] == "strict"
    targets = {rule.target for rule in rules}
    if casts:
        build.script.imports.add(FUNCTIONS_IMPORT)
    parts.view(
        build,
        reader=parts.reader(build.streaming),
        source=source,
        renames=_one_at_a_time(renames),
        casts=casts,
        columns=[names.quote(rule.target) for rule in rules] if strict else None,
        optional_columns=[name for name in defined_columns(build) if name not in targets],
        metadata=[],
    )


def _one_at_a_time(renames: dict[str, str]) -> list[tuple[str, str]]:
    """Spark renames in sequence, so `a -> b, b -> c` must pass through names that are free."""
    sources = {old.lower() for old in renames}
    if not any(new.lower() in sources - {old.lower()} for old, new in renames.items()):
        return list(renames.items())
    steps = [(old, f"_lhp_renamed_{index}") for index, old in enumerate(renames)]
    return steps + [(free, renames[old]) for old, free in steps]


def temp_table(build: Build) -> None:
    if query := build.sql():
        build.read_sources(streaming=None)
        parts.view(build, "temp_table", query=query)
    else:
        source = parts.only_source(build, streaming := build.is_stream("batch"))
        parts.view(build, "temp_table", reader=parts.reader(streaming), source=source)
