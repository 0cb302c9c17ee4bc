"""Sinks: writes to places that the pipeline does not manage."""

from __future__ import annotations

import ast
import textwrap
from typing import Any

from lhp import names
from lhp.codes import actions, sandbox, shape
from lhp.expand.python_text import DBUTILS_IMPORT
from lhp.kinds import modules, parts
from lhp.kinds.build import Build
from lhp.kinds.metadata import metadata_columns
from lhp.model import Output

_TARGET = "write_target"
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def delta(build: Build) -> None:
    options = parts.options(build, _TARGET, "options")
    places = [name for name in options if name.lower() in ("tablename", "path")]
    if len(places) != 1:
        build.fail(shape.ONE_OF, _TARGET, "options", keys="'tableName' and 'path', and only one,")
    table = ""
    if places[0].lower() == "tablename":
        table = str(options[places[0]])
        if "${secret:" not in table:
            table = options[places[0]] = build.own_table(names.join(names.split(table)))
    else:
        build.changes_shared(_TARGET, "options", places[0], what="the shared table at this path")
    _sink(build, table, format="delta", options=options)


def kafka(build: Build) -> None:
    _sink(build, format="kafka", options=parts.kafka_options(build, _TARGET, ("topic",)))


def custom(build: Build) -> None:
    name = modules.use_data_source(build, _TARGET, "custom_sink_class")
    _sink(build, format=name, options=parts.options(build, _TARGET, "options"))


def foreachbatch(build: Build) -> None:
    target = build.spec[_TARGET]
    if "batch_handler" in target:
        key = (_TARGET, "batch_handler")
        text, origin = target["batch_handler"], build.site.at(*key)
    else:
        key = (_TARGET, "module_path")
        text, origin = build.file(*key)
    source = modules.read_source(build.context, textwrap.dedent(text), origin)
    body = source.tree.body[ast.get_docstring(source.tree) is not None :]
    if all(isinstance(node, _DEFINITIONS) for node in body):
        build.fail(actions.IDLE_HANDLER, *key)
    source.check("def handler(df, batch_id):")
    source, helpers = modules.attach(build, key, source, None)
    code, has_secrets = modules.relocated(build.context, source, helpers, leaves_package=True)
    if has_secrets:
        build.script.imports.add(DBUTILS_IMPORT)
    _sink(build, body=code, function=build.script.identifier(target["sink_name"]))


def _sink(build: Build, table: str = "", **values: Any) -> None:
    if not build.is_stream("stream"):
        words = {"first": "'readMode: batch'", "second": "a sink"}
        build.fail(shape.CONFLICT, "readMode", advice="A sink takes only streams.", **words)
    target = build.spec[_TARGET]
    name, sources = target["sink_name"], build.read_sources(streaming=True)
    flows = zip(
        parts.flow_names(build, f"f_{name}", len(sources), numbered=True), sources, strict=True
    )
    if build.sandbox and build.kind in ("sink/kafka", "sink/custom"):
        build.report(sandbox.OUTSIDE_WRITE, _TARGET, "sink_name", name=name)
    build.output = Output("sink", name, table)
    build.values.update(
        values,
        name=name,
        flows=[(flow, build.script.identifier(flow), source) for flow, source in flows],
        comment=target.get("comment") or build.spec.get("description"),
        output_mode=target["output_mode"],
        arguments={"spark_conf": build.spec.get("flow_spark_conf")},
        metadata=metadata_columns(build),
    )
