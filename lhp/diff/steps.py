"""The trace of one action, from the values that its template gets.

Each function takes out of `values` what it understands. What is left, as from a kind that has no
function here, becomes a detail that cannot be judged.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lhp import names
from lhp.diff import effects, python, settings, sql
from lhp.diff.trace import POSITION, REST, Column, Detail, Reader, Trace, combined, digest, leaf
from lhp.kinds.build import project_path
from lhp.model import Action, Module

_BY_NAME = ("json", "parquet", "avro", "orc", "xml", "binaryfile")
_TEXT_CONSTANT = re.compile(r"""(?<=\blit\()(["']).*?\1(?=\))""")
_KEY_ARGUMENTS = ("keys", "sequence_by", "replace_using")
# Names in the generated code, and what another part of the comparison looks at.
_ELSEWHERE = ("target", "function", "entry", "settings", "flows")


@dataclass
class Step:
    action: Action
    read: Reader
    modules: Sequence[Module]
    metadata: Mapping[str, Any]
    """The project's operational metadata columns."""
    values: dict[str, Any] = field(init=False)
    details: list[Detail] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.values = {k: v for k, v in self.action.spec["resolved"].items() if k not in _ELSEWHERE}

    def input(self, name: str) -> Trace:
        reader = self.values.pop("reader", None)
        return self.read(name, reader.endswith("Stream") if reader else None)

    def found_reads(self) -> list[Trace]:
        """What lineage saw in code that we do not follow."""
        reads = (read for read in self.action.reads if read.role == "code")
        return [self.read(read.name, read.streaming) for read in reads]

    def code(self, path: str, entry: str, *arguments: object) -> str:
        file = project_path(path)
        # Monitoring's own module has no file in the project.
        text = next(module.text for module in self.modules if module.origin.file in (file, ""))
        return digest(python.with_imports(text, entry, self.modules), arguments)

    def opaque(self, label: str, key: str, code: str, inputs: Iterable[Trace]) -> Trace:
        """Code that may keep any column of its inputs in its state, and give any column."""
        inputs = list(inputs)
        shape = digest([trace.columns for trace in inputs])
        details = [
            Detail(label, effects.UNJUDGED, code, key),
            Detail(f"the input of {label}", effects.UNJUDGED, shape, "source"),
        ]
        return combined(inputs, code, {REST: Column(digest(code, shape), code)}, details=details)

    def query(self, text: str, key: str, inputs: list[Trace], read: Reader | None = None) -> Trace:
        """`inputs` stand in for what the query reads, if we cannot follow it."""
        label = "a query that lhp cannot follow"
        found = sql.trace_query(text, read or self.read)
        return found or self.opaque(label, key, sql.words(text), inputs)

    def select(self, trace: Trace, columns: str, conditions: Sequence[str] = ()) -> Trace:
        where = " AND ".join(f"({condition}\n)" for condition in conditions)
        query = f"SELECT {columns} FROM _lhp_input" + (where and f" WHERE {where}")

        def read(name: str, streaming: bool | None) -> Trace:
            return trace if name == "_lhp_input" else self.read(name, streaming)

        return self.query(query, "source", [trace], read)

    def finish(self, trace: Trace) -> Trace:
        if added := {n: self._metadata(n, code) for n, code in self.values.pop("metadata", ())}:
            trace = combined([trace], added, {**trace.columns, **added})
        if comment := self.values.pop("comment", None):
            self.details.append(Detail("a description", effects.HARMLESS, comment, "description"))
        self.details += settings.argument_details(self.values.pop("expectations", {}))
        for key, value in self.values.items():
            if value:
                self.details.append(Detail(f"`{key}`", effects.UNJUDGED, digest(value), key))
        return replace(trace, details=trace.details.union(self.details))

    def _metadata(self, name: str, code: str) -> Column:
        column = self.metadata.get(name)
        imports = sorted(column.get("additional_imports", ())) if isinstance(column, dict) else []
        forms = (code, _TEXT_CONSTANT.sub('""', code))
        return Column(*(digest(python.meaning(form)[0], imports) for form in forms))


def trace_view(step: Step) -> Trace:
    """Also for a temporary table, a materialized view or a test: whatever has one query."""
    is_query = step.action.kind.startswith("test/") and "query" in step.values
    return step.finish((_query if is_query else _KINDS.get(step.action.kind, _unknown))(step))


def _unknown(step: Step) -> Trace:
    reads = (read for read in step.action.reads if read.role != "declared")
    inputs = [step.read(read.name, read.streaming) for read in reads]
    return step.opaque(f"the {step.action.kind} action", "", step.action.kind, inputs)


def _query(step: Step) -> Trace:
    step.values.pop("table", None)
    if "query" not in step.values:
        return step.input(step.values.pop("source"))
    return step.query(step.values.pop("query"), "sql", step.found_reads())


def _external(step: Step, label: str, *identity: object) -> Trace:
    options = step.values.pop("options", {})
    place = (step.action.kind, settings.place_options(options), identity)
    step.details += settings.option_details(options, place)
    return leaf(label, place, step.action.streaming is not False)


def _cloudfiles(step: Step) -> Trace:
    path, schema = step.values.pop("path").rstrip("/"), step.values.pop("schema")
    options = step.values["options"] = dict(step.values["options"])
    hints = [options.pop(key) for key in list(options) if key.lower() == "cloudfiles.schemahints"]
    file_format = settings.place_options(options)["cloudfiles.format"]
    trace = _external(step, f"{file_format} files in {path}", path)
    if not (ddl := schema or "".join(hints)):
        return trace
    if (declared := sql.declared_columns(ddl)) is None:
        return step.opaque("the files' schema", "schema", sql.words(ddl), [trace])
    if not schema:  # a hint may retype a column that has already been inferred
        declared = {**trace.columns, **{REST + n: c for n, c in declared.items()}, **declared}
    elif file_format not in _BY_NAME:
        plain = enumerate(name for name in declared if not name.startswith(REST))
        declared = {**declared, **{REST + c + POSITION: Column("", str(n)) for n, c in plain}}
    columns = {n: c._replace(value=digest(trace.logic, n, c.value)) for n, c in declared.items()}
    return combined([trace], list(declared.items()), columns)


def _delta(step: Step) -> Trace:
    trace, options = step.input(step.values.pop("table")), step.values.pop("options")
    step.details += settings.option_details(options, trace.logic)
    if (place := settings.place_options(options)) and len(trace.sources) == 1:
        (source,) = trace.sources
        label = f"the change feed of {source.label}" if "readchangefeed" in place else source.label
        trace = leaf(label, (source.identity, place), source.streaming)
    columns, conditions = step.values.pop("columns"), step.values.pop("conditions")
    if not columns and not conditions:
        return trace
    quoted = (c if c.endswith("*") else names.join(names.split(c)) for c in columns or "*")
    return step.select(trace, ", ".join(quoted), conditions)


def _kafka(step: Step) -> Trace:
    place = settings.place_options(step.values["options"])
    topics = place.get("subscribe") or place.get("subscribepattern") or place.get("assign")
    return _external(step, f"the Kafka topic {topics}")


def _jdbc(step: Step) -> Trace:
    return _external(step, f"the JDBC table {step.values['options'].get('dbtable', 'of a query')}")


def _custom_datasource(step: Step) -> Trace:
    source = step.action.spec["source"]
    name = source["custom_datasource_class"]
    del step.values["format"], step.values["reader"]
    inputs = [_external(step, f"the data source {name}", name), *step.found_reads()]
    return step.opaque(
        f"the Python of {name}", "module_path", step.code(source["module_path"], name), inputs
    )


def _python(step: Step) -> Trace:
    spec = step.action.spec
    reader = step.values.pop("reader", "")
    if "sources" in step.values:
        inputs = [step.read(s, reader.endswith("Stream")) for s in step.values.pop("sources")]
    else:  # only running it would tell whether it streams
        spec, inputs = spec["source"], [leaf("Python", "Python", True)]
    code = step.code(spec["module_path"], spec["function_name"], step.values.pop("parameters"))
    label = f"the Python of {spec['function_name']}"
    return step.opaque(label, "module_path", code, [*inputs, *step.found_reads()])


def _schema(step: Step) -> Trace:
    trace = step.input(step.values.pop("source"))
    renames, casts = step.values.pop("renames"), step.values.pop("casts")
    kept, optional = step.values.pop("columns"), step.values.pop("optional_columns")
    columns = dict(trace.columns)
    result = replace(trace, columns=columns)
    for old, new in ((old.lower(), new.lower()) for old, new in renames):
        if column := result.column(old):
            if columns.pop(old, None) is None:
                columns[REST + old] = Column("renamed", "renamed")
            columns[new] = column
    for name, kind in ((name.lower(), sql.type_name(kind)) for name, _, kind in casts):
        if name not in columns:
            columns[REST + name] = Column(kind, kind)
        columns[name] = Column(digest(result.column(name), kind), kind)
    if kept:
        wanted = [names.split(name)[0].lower() for name in kept] + [n.lower() for n in optional]
        columns = {name: column for name in wanted if (column := result.column(name))}
    return combined([trace], columns, columns)


def _data_quality(step: Step) -> Trace:
    if "inbox" not in step.values:
        return step.input(step.values.pop("source"))
    outbox = step.read(step.values["outbox"], True)
    checked = _quarantined(step)
    return combined([checked, outbox], "quarantine", checked.columns)


def trace_quarantine(step: Step) -> Trace:
    """The flow of a quarantine's bad rows. They are kept whole, so any columns will do."""
    step.values.pop("metadata")
    step.values.pop("comment")
    return replace(step.finish(_quarantined(step)), columns={})


def _quarantined(step: Step) -> Trace:
    values = step.values
    step.details += settings.argument_details({"expect_all_or_drop": values.pop("rules")})
    for key in ("inbox", "outbox", "label", "names", "volatile", "functions", "cls", "this"):
        del values[key]  # those of its sink, and names in the code
    return step.read(values.pop("source"), True)


def trace_flow(step: Step, source: str | None) -> Trace:
    """One flow into a streaming table or sink. Without a source it is a flow of snapshots."""
    values = step.values
    arguments = dict(values.pop("arguments", {}), mode=values.pop("mode", None))
    for key in ("table", "name", "format", "options", "body"):  # those of the table or sink
        values.pop(key, None)
    if source is not None:
        values.setdefault("reader", "spark.read" if arguments.get("once") else "spark.readStream")
        trace = step.input(source)
    else:
        del arguments["name"]
        trace = _snapshots(step, arguments.pop("source"))
    if kept := arguments.pop("column_list", None):
        trace = step.select(trace, ", ".join(map(_column, kept)))
    if dropped := arguments.pop("except_column_list", None):
        trace = step.select(trace, f"* EXCEPT ({', '.join(sorted(map(_column, dropped)))})")
    values["comment"] = arguments.pop("comment", None) or values.get("comment")
    step.details += settings.argument_details(arguments)
    keys = str([arguments.get(name) or "" for name in _KEY_ARGUMENTS])
    return replace(step.finish(trace), keys=named_columns(keys, trace))


def named_columns(text: str, trace: Trace) -> tuple[str, ...]:
    """Those of a trace's columns that some settings name."""
    return tuple(n for n in trace.columns if re.search(rf"\b{re.escape(n)}\b", text, re.I))


def _column(name: str) -> str:
    return f"`{names.split(name)[0].replace('`', '``')}`"


def _snapshots(step: Step, source: Any) -> Trace:
    function = step.action.spec["write_target"]["snapshot_cdc_config"].get("source_function")
    if not function:
        return step.read(source, False)
    code = step.code(function["file"], function["function"], function["parameters"])
    inputs = [leaf("Python", "Python", False), *step.found_reads()]
    return step.opaque(f"the Python of {function['function']}", "source_function", code, inputs)


def sink_details(step: Step) -> Iterable[Detail]:
    values, target = step.values, step.action.spec.get("write_target", {})
    if "inbox" in values:
        for key, value in step.action.spec["quarantine"].items():
            yield Detail(f"`{key}`", effects.QUARANTINE_MOVED, digest(names.canonical(value)), key)
    options = values.get("options", {})
    place = digest(step.action.kind, settings.place_options(options))
    yield Detail("where the sink writes", effects.SINK_ELSEWHERE, place, "write_target")
    yield from settings.option_details(options, "sink")
    if "body" in values:
        code = python.with_imports(values["body"], None, step.modules)
        yield Detail("the sink's Python", effects.UNJUDGED, code, "batch_handler")
    elif "custom_sink_class" in target:
        code = step.code(target["module_path"], target["custom_sink_class"])
        yield Detail("the sink's Python", effects.UNJUDGED, code, "module_path")


_KINDS: dict[str, Callable[[Step], Trace]] = {
    "load/cloudfiles": _cloudfiles,
    "load/custom_datasource": _custom_datasource,
    "load/delta": _delta,
    "load/jdbc": _jdbc,
    "load/kafka": _kafka,
    "load/python": _python,
    "load/sql": _query,
    "transform/data_quality": _data_quality,
    "transform/python": _python,
    "transform/schema": _schema,
    "transform/sql": _query,
    "transform/temp_table": _query,
    "write/materialized_view": _query,
}
