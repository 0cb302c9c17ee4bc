"""Loads: actions that bring data in as a view."""

from __future__ import annotations

from lhp import lineage
from lhp.codes import shape
from lhp.kinds import autoloader, modules, parts
from lhp.kinds.build import Build
from lhp.kinds.columns import ddl

_WHERE = "SELECT 1 WHERE "
_IGNORES_CHANGES = {"skipchangecommits", "readchangefeed", "ignorechanges", "ignoredeletes"}


def cloudfiles(build: Build) -> None:
    source = build.spec["source"]
    options = autoloader.reader_options(build)
    key = "schema" if "schema" in source else "schema_file"
    if schema := source.get(key):
        if any(name.lower() == "cloudfiles.schemahints" for name in options):
            words = {"first": f"'{key}'", "second": "'cloudFiles.schemaHints'"}
            build.fail(
                shape.CONFLICT,
                "source",
                key,
                advice="Hints apply only to an inferred schema.",
                **words,
            )
        schema = ddl(build, schema["file"] if isinstance(schema, dict) else schema, "source", key)
    build.streaming = True
    parts.view(build, options=options, schema=schema, path=source["path"])


def delta(build: Build) -> None:
    source = build.spec["source"]
    streaming = build.streaming = build.is_stream("batch")
    name = parts.table_name(build, "source")
    table = build.read(name, "source", "table", streaming=streaming, role="table")
    options = parts.options(build, "source", "options")
    build.skips_changes = any(
        k.lower() in _IGNORES_CHANGES and v.lower() != "false" for k, v in options.items()
    )
    conditions = [build.own_tables_in(text, _WHERE) for text in source.get("where_clause", ())]
    for index, condition in enumerate(conditions):
        if "select" in condition.lower():
            build.note_sql(_WHERE + condition, ("source", "where_clause", index))
    parts.view(
        build,
        source_table=table,
        reader=parts.reader(streaming),
        table=table,
        options=options,
        conditions=conditions,
        columns=source.get("select_columns"),
    )


def sql(build: Build) -> None:
    parts.view(build, query=build.sql("source"))


def jdbc(build: Build) -> None:
    source = build.spec["source"]
    keys = {"url": "url", "user": "user", "password": "password", "driver": "driver"}
    keys |= {"table": "dbtable", "query": "query"}
    options = {option: source[key] for key, option in keys.items() if key in source}
    options |= parts.options(build, "source", "options")
    build.streaming = False
    parts.view(build, source_table=str(source.get("table", "unknown_table")), options=options)


def kafka(build: Build) -> None:
    build.streaming = True
    parts.view(
        build,
        options=parts.kafka_options(build, "source", ("subscribe", "subscribePattern", "assign")),
    )


def python(build: Build) -> None:
    parameters = build.parameters("source")
    entry = lineage.Entry(build.spec["source"]["function_name"], (lineage.SPARK, parameters))
    used = modules.use(build, ("source", "module_path"), ("source", "function_name"), entry)
    parts.view(build, entry=used.reference, parameters=parameters)


def custom_datasource(build: Build) -> None:
    build.streaming = build.is_stream("stream")
    parts.view(
        build,
        format=modules.use_data_source(build, "source", "custom_datasource_class"),
        reader=parts.reader(build.streaming),
        options=parts.options(build, "source", "options"),
    )
