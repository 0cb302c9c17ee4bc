"""Writes: actions that fill a streaming table or a materialized view."""

from __future__ import annotations

import re
from typing import Any

from lhp import lineage, names
from lhp.codes import actions, bundle, shape
from lhp.kinds import modules, parts
from lhp.kinds.build import Build
from lhp.kinds.columns import ddl
from lhp.kinds.expectations import DECORATORS, read_expectations
from lhp.kinds.tags import note_tags
from lhp.model import Call, Code, Output

_TARGET = "write_target"
_ARGUMENTS = {
    "table_properties": "table_properties",
    "spark_conf": "spark_conf",
    "partition_columns": "partition_cols",
    "cluster_columns": "cluster_by",
    "cluster_by_auto": "cluster_by_auto",
    "path": "path",
    "row_filter": "row_filter",
    "refresh_policy": "refresh_policy",
}
_SCHEMAS = {"table_schema": "schema", "override_schema": "override_schema"}
_COLUMNS = re.compile(r"\S\s+\S|\.(ya?ml|json|ddl|sql)$")
_SHARED_BY_FLOWS = (
    *("keys", "sequence_by", "stored_as_scd_type"),
    *("track_history_column_list", "track_history_except_column_list"),
)
_MODE_KEYS = {
    "cdc": "cdc_config",
    "snapshot_cdc": "snapshot_cdc_config",
    "replace": "replace_config",
}


def materialized_view(build: Build) -> None:
    table = _table(build)
    settings = _table_settings(build, "Materialized view")
    if query := build.sql(_TARGET):
        build.read_sources(streaming=None)
        build.values["query"] = query
    else:
        build.values["source"] = parts.only_source(build, streaming=False)
    if "refresh_schedule" in build.spec[_TARGET]:
        advice = "Lakeflow's Python API has no such argument. Schedule the job instead."
        build.report(
            shape.IGNORED, _TARGET, "refresh_schedule", key="refresh_schedule", advice=advice
        )
    if build.spec[_TARGET].get("create_table") is False:
        advice = "A materialized view is always created."
        build.report(shape.IGNORED, _TARGET, "create_table", key="create_table", advice=advice)
    build.output = Output("materialized_view", table, table, private="private" in settings)
    function = build.script.identifier(names.split(table)[-1])
    build.values.update(
        table=table, settings=settings, function=function, expectations=_rules(build)
    )


def streaming_table(build: Build) -> None:
    target = build.spec[_TARGET]
    mode = target["mode"]
    for other, key in _MODE_KEYS.items():
        if other == mode and key not in target:
            build.fail(shape.MISSING_KEY, _TARGET, key=key, advice=f"`mode: {mode}` needs it.")
        # A preset may hold settings for tables of several modes.
        if other != mode and target.get(key) and build.is_own(_TARGET, key):
            build.fail(shape.MISPLACED_KEY, _TARGET, key, key=key, advice=f"Set `mode: {other}`.")
    if mode != "snapshot_cdc" and not build.spec.get("source"):
        build.fail(shape.MISSING_KEY, key="source", advice="Name the view to write.")
    table = _table(build)
    creates = target["create_table"] or mode in ("snapshot_cdc", "replace")
    settings = _table_settings(build, "Streaming table") if creates else None
    if settings is None:
        _report_idle_settings(build)
    else:
        settings |= _rules(build)
    build.values.update(table=table, settings=settings, mode=mode)
    flows = {"cdc": _cdc_flows, "snapshot_cdc": _snapshot_flow}.get(mode, _append_flows)
    private = bool(settings and "private" in settings)
    build.output = Output("streaming_table", table, table, creates, private, mode, flows(build))


def _table(build: Build) -> str:
    target = build.spec[_TARGET]
    if build.spec.get("operational_metadata") and not build.site.origin.via:
        advice = "Columns are added to views. Put it on the load or transform, or on the flowgroup."
        build.report(
            shape.IGNORED, "operational_metadata", key="operational_metadata", advice=advice
        )
    # Beside `database`, older projects give the columns as `schema`.
    if "database" in target and _COLUMNS.search(target.get("schema", "")):
        target.setdefault("table_schema", target.pop("schema"))
    return build.own_table(parts.table_name(build, _TARGET))


def _table_settings(build: Build, what: str) -> dict[str, Any]:
    target = build.spec[_TARGET]
    leaf = build.sandbox.leaf(target["table"]) if build.sandbox else target["table"]
    settings = {"comment": target.get("comment", f"{what}: {leaf}") or None}
    settings |= {name: target[key] for key, name in _ARGUMENTS.items() if target.get(key)}
    for key, name in _SCHEMAS.items():
        if target.get(key):
            settings[name] = ddl(build, target[key], _TARGET, key, comments=True)
    if target.get("private") or target.get("temporary"):
        settings["private"] = True
    if "path" in settings:
        build.changes_shared(_TARGET, "path", what="the files of a shared table")
    note_tags(build)
    return settings


def _rules(build: Build) -> dict[str, dict[str, str]]:
    if "expectations_file" not in build.spec[_TARGET]:
        return {}
    rules = read_expectations(build, _TARGET, "expectations_file")
    return {DECORATORS[action]: conditions for action, conditions in rules.items()}


def _report_idle_settings(build: Build) -> None:
    if build.site.origin.via is None:  # a template serves the creator and the other writers alike
        for key in (*_ARGUMENTS, *_SCHEMAS, "expectations_file", "tags", "tags_file"):
            if build.spec[_TARGET].get(key) and build.is_own(_TARGET, key):
                advice = "Only the write that creates the table can set it."
                build.report(shape.IGNORED, _TARGET, key, key=key, advice=advice)


def _flows(build: Build, streaming: bool | None) -> list[tuple[str, str]]:
    sources = build.read_sources(streaming)
    stem = build.spec["name"].replace("-", "_").replace(" ", "_").removeprefix("write_")
    flows = parts.flow_names(build, stem if stem.startswith("f_") else f"f_{stem}", len(sources))
    return list(zip(flows, sources, strict=True))


def _append_flows(build: Build) -> str:
    spec = build.spec
    once, config = spec.get("once", False), spec[_TARGET].get("replace_config")
    streaming = build.is_stream("batch" if once else "stream")
    arguments = {"once": once or None}
    if spec[_TARGET]["mode"] == "replace":
        for wrong, key in (
            (once, "once"),
            (not streaming, "readMode"),
            (spec["source"][1:], "source"),
        ):
            if wrong:
                advice = "A replace flow reads one stream."
                build.fail(
                    shape.CONFLICT,
                    key,
                    first=f"this '{key}'",
                    second="'mode: replace'",
                    advice=advice,
                )
        arguments = config
    elif not streaming and not once:
        build.report(actions.BATCH_FLOW, "readMode")
    elif streaming and once:
        reason = "Databricks refuses a stream in a flow that runs once"
        build.report(bundle.REFUSED_SETTING, "readMode", reason=reason, advice="Remove `readMode`.")
    build.values.update(
        flows=[
            (name, build.script.identifier(name), source)
            for name, source in _flows(build, streaming)
        ],
        reader=parts.reader(streaming),
        arguments=arguments
        | {"spark_conf": spec.get("flow_spark_conf"), "comment": spec.get("description")},
    )
    return ""


def _history(build: Build, key: str) -> dict[str, Any]:
    """The arguments that both kinds of CDC flow share, and the rest of the config as it is."""
    config = {name: value for name, value in build.spec[_TARGET][key].items() if value}
    chosen = config.pop("scd_type", config.get("stored_as_scd_type"))
    scd_type = config["stored_as_scd_type"] = chosen or 1
    other_type = "track_history" if scd_type == 1 else "apply_as_truncates"
    for name in [name for name in config if name.startswith(other_type)]:
        if chosen != 1:
            words = {"first": f"'{name}'", "second": f"SCD type {scd_type}"}
            advice = "Remove it, or set the other type."
            build.fail(shape.CONFLICT, _TARGET, key, name, advice=advice, **words)
        del config[name]
        build.report(shape.IGNORED, _TARGET, key, name, key=name, advice="Type 1 keeps no history.")
    schema = (build.values["settings"] or {}).get("schema", "").upper()
    if scd_type == 2 and schema and not ("__START_AT" in schema and "__END_AT" in schema):
        build.report(actions.SCD2_COLUMNS, _TARGET, "table_schema")
    if "flow_spark_conf" in build.spec:
        advice = "A CDC flow takes its settings from the table's `spark_conf`."
        build.fail(shape.MISPLACED_KEY, "flow_spark_conf", key="flow_spark_conf", advice=advice)
    return config | {"once": build.spec.get("once") or None}


def _cdc_flows(build: Build) -> str:
    config, key = build.spec[_TARGET]["cdc_config"], "stored_as_scd_type"
    # The peer ignores this key, so obeying it would change the type of a deployed table.
    if key in config and config[key] != config.get("scd_type", 1):
        advice = "Write `scd_type`. A table that Lakehouse Plumber deployed without it is type 1."
        build.fail(shape.MISPLACED_KEY, _TARGET, "cdc_config", key, key=key, advice=advice)
    arguments = _history(build, "cdc_config")
    signature = str([arguments.get(name) for name in _SHARED_BY_FLOWS]).lower()
    # Even a list of one is a struct, which is the type of __START_AT in deployed tables.
    if isinstance(arguments["sequence_by"], list):
        arguments["sequence_by"] = Call("struct", tuple(arguments["sequence_by"]))
        build.script.imports.add("from pyspark.sql.functions import struct")
    build.values.update(
        flows=_flows(build, None if arguments["once"] else True), arguments=arguments
    )
    return signature


def _snapshot_flow(build: Build) -> str:
    key: tuple[str, ...] = (_TARGET, "snapshot_cdc_config")
    arguments = _history(build, key[1])
    # The flow does not read the action's `source`, so that need not exist.
    for index, name in enumerate(build.spec.get("source", ())):
        build.read(name, "source", index, streaming=None, role="table")
    if function := arguments.pop("source_function", None):
        key += ("source_function",)
        parameters = build.parameters(*key)
        entry = lineage.Entry(function["function"], (lineage.UNKNOWN,), parameters)
        used = modules.use(build, (*key, "file"), (*key, "function"), entry)
        # The function runs outside any dataset, where these two are not defined.
        build.script.setup += [f"{used.module}.spark = spark", f"{used.module}.dbutils = dbutils"]
        source: Any = Code(used.reference)
        if parameters:
            build.script.imports.add("from functools import partial")
            source = Call("partial", (source,), parameters)
    else:
        source = build.read(arguments.pop("source"), *key, "source", streaming=False, role="table")
    if name := build.spec.get("flow_name"):
        build.flows = [name]
    build.values["arguments"] = {"source": source, "name": name} | arguments
    return ""
