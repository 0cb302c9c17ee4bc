"""Pieces that several kinds share: views, table names, options and flows."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from lhp import names
from lhp.codes import actions, shape
from lhp.kinds.build import Build
from lhp.kinds.metadata import metadata_columns
from lhp.model import Output, OutputKind
from lhp.project.site import dig

# Each key may hold the parts before its own too, as in `database: catalog.schema`.
_LAST_SLOTS = {"table": 2, "schema": 1, "database": 1, "catalog": 0}
_FLAG_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_REFUSED_BY_KAFKA = re.compile(
    r"kafka\.(auto\.offset\.reset|enable\.auto\.commit|interceptor\.classes|(key|value)\.(de)?serializer)"
)


def view(build: Build, kind: OutputKind = "view", source_table: str = "", **values: Any) -> None:
    """Makes the action produce its `target`, with any operational metadata."""
    name = build.spec["target"]
    build.output = Output(kind, name, private=True)
    build.values.update(
        values,
        target=name,
        function=build.script.identifier(name),
        comment=build.spec.get("description"),
        metadata=values["metadata"]
        if "metadata" in values
        else metadata_columns(build, source_table),
    )


def reader(streaming: bool | None) -> str:
    return "spark.readStream" if streaming else "spark.read"


def table_name(build: Build, section: str) -> str:
    """The name that `catalog`, `schema`, `database` and `table` give, quoted where needed."""
    settings = build.spec[section]
    parts, keys = ["", "", ""], ["", "", ""]
    for key, last_slot in _LAST_SLOTS.items():
        if key not in settings:
            continue
        given = _legal_parts(settings[key])
        if not 0 < len(given) <= last_slot + 1:
            advice = "A name has up to three parts, each without a dot, space or slash."
            build.fail(actions.BAD_TABLE_NAME, section, key, name=settings[key], advice=advice)
        for slot, part in enumerate(given, last_slot + 1 - len(given)):
            if not parts[slot]:
                parts[slot], keys[slot] = part, key
            elif parts[slot].lower() != part.lower():
                first, second = f"'{part}' in '{key}'", f"'{parts[slot]}' in '{keys[slot]}'"
                build.fail(
                    shape.CONFLICT, section, key, first=first, second=second, advice="Give it once."
                )
    if parts[0] and not parts[1]:
        build.fail(shape.MISSING_KEY, section, key="schema", advice="A catalog needs a schema.")
    return names.join(filter(None, parts))


@lru_cache(maxsize=1024)
def _legal_parts(name: str) -> list[str]:
    """Empty if Unity Catalog would refuse one."""
    if name.isidentifier() and len(name) < 256:
        return [name]
    parts = names.split(name)
    filled = (names.TOKEN.sub("x", part) for part in parts)
    return [] if any(map(names.ILLEGAL_PART.search, filled)) else parts


def options(build: Build, *key: str) -> dict[str, str]:
    """Reader or writer options. Spark takes only `true` and `false` as flags."""
    given: dict[str, str] = dig(build.spec, key) or {}
    return {
        name: value
        if len(value) > 3 or name.lower().endswith(("value", "source"))
        else _FLAG_WORDS.get(value.lower(), value)
        for name, value in given.items()
    }


def kafka_options(build: Build, section: str, own_keys: tuple[str, ...]) -> dict[str, str]:
    settings = build.spec[section]
    fixed = {"kafka.bootstrap.servers": settings["bootstrap_servers"]}
    fixed |= {key: settings[key] for key in own_keys if key in settings}
    given = options(build, section, "options")
    for name, value in given.items():
        if _REFUSED_BY_KAFKA.fullmatch(name.lower()):
            suggestion = "Spark manages this setting itself."
            build.report(
                actions.UNKNOWN_OPTION, section, "options", name, option=name, suggestion=suggestion
            )
        if fixed.get(name, value) != value:
            words = {"first": f"the option '{name}'", "second": "the setting above it"}
            build.fail(shape.CONFLICT, section, "options", name, advice="Keep one.", **words)
    return fixed | given


def flow_names(build: Build, stem: str, count: int, numbered: bool = False) -> list[str]:
    """These key users' checkpoints, so the rule never changes."""
    if "flow_name" in build.spec:
        stem, numbered = build.spec["flow_name"], False
    build.flows = [f"{stem}_{n + 1}" for n in range(count)] if numbered or count > 1 else [stem]
    return build.flows


def only_source(build: Build, streaming: bool) -> str:
    """The source of an action that has no query, and so cannot combine several."""
    sources = build.read_sources(streaming)
    if not sources:
        build.fail(shape.ONE_OF, keys="'source', 'sql', 'sql_path'")
    if len(sources) > 1:
        advice = "Without a query only one source can be read. Combine them in SQL."
        build.fail(shape.BAD_VALUE, "source", key="source", value=", ".join(sources), advice=advice)
    build.streaming = streaming
    return sources[0]
