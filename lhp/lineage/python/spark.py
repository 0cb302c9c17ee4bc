"""The calls by which PySpark code reads and writes tables."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lhp import names
from lhp.lineage.findings import Doubt, Reference
from lhp.lineage.ledger import FRAME, Ledger, Span, Use, excerpt, use_of
from lhp.lineage.python.literals import Literals
from lhp.lineage.python.strings import formatted
from lhp.lineage.python.values import (
    Items,
    Opaque,
    Pairs,
    Value,
    as_text,
    concatenated,
    has_hole,
    is_plain,
    options,
    spread,
)

SESSION = Opaque("spark", "session")

_SESSION_NAME = re.compile(r"(?i)(^|_)(spark|sql_?context|sql_?ctx)(_?session)?(_?\d*)$")
_LIKELY_SESSIONS = ("session", "sess", "ss", "_session")
_SESSION_MAKERS = re.compile(
    r"(?i)(getOrCreate|getActiveSession|newSession|Session\.active|get_?session"
    r"|(SQL|Hive)Context|(get|create|init|build)\w*spark\w*)$"
)
# Databricks defines these two for notebooks.
_PREDEFINED = re.compile(r"(databricks\.sdk\.runtime\.)?(table|sql)")
_READING_HELPER = re.compile(r"(read|load|get)(_\w+)?")
_FEATURE_CLIENTS = ("FeatureEngineeringClient", "FeatureStoreClient")
_DOTTED_NAME = re.compile(r"([\w`]|\$\{[^{}]*\})+(\.([\w`]|\$\{[^{}]*\})+){1,2}")
_SUBQUERY = re.compile(r"(?i)\(\s*(select|with)\s|\b(in|exists)\s*\(\s*(from|table)\s+[\w`]")
_PIPELINES = re.compile(r"(dlt|dp|(pyspark|databricks)\.(pipelines|dlt))\.(\w+)")
_ROLES = {"read": "reader", "readStream": "stream", "write": "writer", "writeStream": "writer"}
_TABLE_FORMATS = ("delta", "iceberg", "hive", "unity_catalog")
_WRITES = ("saveAsTable", "insertInto", "toTable", "writeTo", "mergeInto")
_VIEWS = ("createOrReplaceTempView", "createTempView", "registerTempTable")
_GLOBAL_VIEWS = ("createOrReplaceGlobalTempView", "createGlobalTempView")
_DELTA_CHANGES = ("merge", "update", "delete", "optimize", "vacuum", "restoreTo")
_TAKE_EXPRESSIONS = ("filter", "where", "expr", "selectExpr")
_NAME_KEYWORDS = ("tableName", "name", "table", "tableOrViewName", "path", "identifier")


def named(name: str, value: Value) -> Value:
    """What is called `spark` is a session, wherever it came from."""
    if type(value) is Opaque and value.role in ("", "parameter") and _SESSION_NAME.search(name):
        return replace(value, role="session")
    return value


def parameter(name: str, annotation: ast.expr | None = None) -> Opaque:
    """An argument from a caller that we do not see."""
    if annotation is not None:
        return Opaque(name, "session" if "SparkSession" in ast.unparse(annotation) else "")
    return Opaque(name, "session" if name in _LIKELY_SESSIONS else "parameter")


def attribute(owner: Opaque, name: str) -> Value:
    role = "catalog" if (owner.role, name) == ("session", "catalog") else _ROLES.get(name, "")
    path = f"{owner.path[-150:]}.{name}"
    role = "parameter" if name in _LIKELY_SESSIONS else role
    role = "session builder" if path.endswith("Session.builder") else role
    return named(name, Opaque(path, role, owner=replace(owner, owner=None)))


def pipeline_function(value: Value) -> str:
    """Such as `table` for `dlt.table`."""
    match = isinstance(value, Opaque) and _PIPELINES.fullmatch(value.path)
    return match[4] if match else ""


@dataclass(frozen=True, slots=True)
class Call:
    node: ast.expr
    module: str
    args: list[Value]
    kwargs: dict[str, Value]

    @property
    def line(self) -> int:
        """In a chain of calls, that of the method's name."""
        return getattr(self.node, "func", self.node).end_lineno or self.node.lineno

    def argument(self, index: int, *keywords: str) -> Value:
        if index < len(self.args):
            return self.args[index]
        given = (self.kwargs[key] for key in (*keywords, "**") if key in self.kwargs)
        return next(given, None)


@dataclass(frozen=True, slots=True)
class Mention:
    """A use of a table within a string of the code."""

    use: Use
    text: str
    call: Call


class Spark:
    def __init__(self, ledger: Ledger, literals: Literals, with_qualifiers: bool) -> None:
        self.ledger, self.literals, self.with_qualifiers = ledger, literals, with_qualifiers
        self.mentions: list[Mention] = []
        self._looked_at: set[Reference] = set()

    def call(self, callee: Opaque, call: Call) -> Value:
        owner, name = callee.owner or Opaque(), callee.path.rpartition(".")[2]
        first = call.argument(0, *_NAME_KEYWORDS)
        result = Opaque(f"{name}({call.line}:{call.node.col_offset}:{call.node.end_col_offset})")
        if function := pipeline_function(callee):
            return self._pipeline(function, call, result)
        if name in _WRITES or (owner.role, name) in (("writer", "table"), ("builder", "tableName")):
            self.table(first, call, written=True)
        elif name in _VIEWS or name in _GLOBAL_VIEWS:
            for view in options(first):
                self.ledger.add_view(as_text(view), is_global=name in _GLOBAL_VIEWS)
        elif name in _TAKE_EXPRESSIONS or (owner.role, name) == ("delta", "delete"):
            self._subqueries(call)
            self._delta(owner, name)
        elif owner.role in ("reader", "stream"):
            return self._reader(owner, name, first, call) or result
        elif owner.role in ("writer", "builder") and name not in ("start", "save", "execute"):
            return owner
        elif owner.role == "session builder":
            return replace(result, role="session") if name in ("create", "getOrCreate") else owner
        elif owner.role == "delta":
            return self._delta(owner, name) or result
        elif owner.role == "catalog":
            self._catalog(name, first, call)
        elif name == "forName" and (len(call.args) == 2 or "DeltaTable" in callee.path):
            found = self.table(call.argument(1, *_NAME_KEYWORDS), call)
            return replace(result, role="delta", detail=tuple(found))
        elif owner.path.endswith("DeltaTable") and name.startswith(("create", "replace")):
            return replace(result, role="builder")
        elif name in ("table", "sql") or callee.path == "pyspark.pandas.read_table":
            self._session(SESSION if _PREDEFINED.fullmatch(callee.path) else owner, name, call)
        elif callee.role == "session" or _SESSION_MAKERS.search(callee.path):
            return replace(result, role="session")
        else:
            self._library(callee, name, call)
        return result

    def _library(self, callee: Opaque, name: str, call: Call) -> None:
        """Code that we do not have, and that plainly reads a table."""
        given = [option for arg in (*call.args, *call.kwargs.values()) for option in options(arg)]
        if callee.path.endswith("dbutils.notebook.run"):
            self.doubt(call)
        elif name == "FeatureLookup":
            self.table(call.argument(0, "table_name"), call)
        elif name == "read_table" and callee.path.startswith(_FEATURE_CLIENTS):
            self.table(call.argument(0, "name"), call)
        elif _READING_HELPER.fullmatch(name) and any(map(_is_session, given)):
            for value in given:
                # A dotted name may also be a file's or a setting's, which is worth no doubt.
                is_usable = isinstance(value, str) and ("table" in name or not has_hole(value))
                if is_usable and _DOTTED_NAME.fullmatch(value):
                    self.table(value, call)

    def _session(self, owner: Opaque, name: str, call: Call) -> None:
        value = call.argument(0, "sqlQuery", "query", *_NAME_KEYWORDS)
        # Of an argument of unknown type, only what looks like a use of Spark counts.
        is_likely = owner.role == "parameter" and isinstance(value, str) and "." in value
        if owner.role == "session" or owner.path == "pyspark.pandas" or is_likely:
            (self.sql if name == "sql" else self.table)(value, call)

    def _subqueries(self, call: Call) -> None:
        for argument in (*call.args, *call.kwargs.values()):
            for text in options(argument):
                if isinstance(text, str) and _SUBQUERY.search(text):
                    self.sql(concatenated(("SELECT ", text)), replace(call, args=[], kwargs={}))

    def _catalog(self, method: str, first: Value, call: Call) -> None:
        if method in ("setCurrentCatalog", "setCurrentDatabase"):
            name = as_text(call.argument(0, "catalogName", "dbName"))
            (self.ledger.use_catalog if "Catalog" in method else self.ledger.use_schema)(name)
        elif method == "createTable":
            self.table(first, call, written=True)
        elif method in ("tableExists", "getTable", "listColumns"):
            if (schema := call.argument(1, "dbName")) is not None:
                first = spread(lambda *parts: ".".join(map(as_text, parts)), schema, first)
            self.table(first, call)

    def _reader(self, reader: Opaque, method: str, first: Value, call: Call) -> Opaque | None:
        streaming = reader.role == "stream"
        if method == "format":
            source = call.argument(0, "source")
            return replace(reader, detail=source.lower() if isinstance(source, str) else None)
        if method in ("option", "options", "schema", "name") or method.startswith("with"):
            return reader
        if method in ("table", "changes"):
            self.table(first, call, streaming=streaming)
        elif method == "load" and (source := call.kwargs.get("format", reader.detail)):
            for value in options(first) if source in _TABLE_FORMATS else ():
                bare = re.sub(r"\$\{[^{}]*\}", "", as_text(value))
                if not re.search("[/:]", bare) and ("." in bare or source != "delta"):
                    self.table(value, call, streaming=streaming)
        return None

    def _delta(self, handle: Opaque, method: str) -> Opaque | None:
        """A `DeltaTable` counts as read, unless the code only changes it."""
        for read in handle.detail if handle.role == "delta" else ():
            written = Reference(read.name, read.line, False, True, read.module)
            if method.startswith(_DELTA_CHANGES):
                self.ledger.references[written] = None
                if read not in self._looked_at:
                    self.ledger.references.pop(read, None)
            elif method in ("toDF", "history", "detail"):
                self._looked_at.add(read)
                self.ledger.references[read] = None
        return handle if method == "alias" else None

    def _pipeline(self, function: str, call: Call, result: Opaque) -> Opaque:
        if function in ("read", "read_stream", "readStream"):
            self.table(call.argument(0, "name"), call, streaming=function != "read")
        elif function.startswith(("apply_changes", "create_auto_cdc")):
            self.table(call.argument(0, "target"), call, written=True)
            for source in options(call.argument(1, "source")):
                if isinstance(source, str | Opaque):
                    self.table(source, call, streaming="snapshot" not in function)
        return replace(result, role="dataset", detail=(function, call.argument(0, "name")))

    def table(
        self, value: Value, call: Call, *, streaming: bool = False, written: bool = False
    ) -> list[Reference]:
        found = []
        # The code would stop at None or at an empty name.
        for text in (as_text(option) for option in options(value) if option not in (None, "")):
            if use := _use(text):
                reference = Reference(use.name, call.line, streaming, written, call.module)
                if self.ledger.add(reference, self.expression(call)):
                    self.mentions.append(Mention(use, text, call))
                    found.append(reference)
        return found

    def sql(self, value: Value, call: Call) -> None:
        from lhp.lineage.sql.reader import Place
        from lhp.lineage.sql.statements import read_sql

        frames = {
            key: f"'{field}'" if isinstance(field, str) and "'" not in field else FRAME
            for key, field in call.kwargs.items()
            if key not in ("args", "sqlQuery", "query")
        }
        for option in options(value):
            if option is None:
                continue
            text = as_text(option)
            if frames:
                fields = re.findall(r"\{((\w+)[.\[][^{}]*)\}", text)
                columns = {field: FRAME for field, frame in fields if frame in frames}
                text = as_text(formatted(text, [], Pairs(frames | columns)))

            def line_of(offset: int, text: str = text) -> int:
                return self.literals.line(text, offset, call.module) or call.line

            place = Place(line_of, call.module, self.expression(call))
            for arguments in _arguments(call.argument(1, "args"), text):
                uses = read_sql(text, self.ledger, place, arguments, self.with_qualifiers)
                self.mentions += [Mention(use, text, call) for use in uses]

    def doubt(self, call: Call) -> None:
        self.ledger.doubt(Doubt("runtime", self.expression(call), call.line, call.module))

    def expression(self, call: Call) -> str:
        return excerpt(self.literals.call_text(call.node, call.module))


def _is_session(value: Value) -> bool:
    return isinstance(value, Opaque) and value.role == "session"


def _use(text: str) -> Use | None:
    parts = names.split(text)
    end = len(text.rstrip())
    quoted = names.quote(parts[-1]) if text[:end].endswith("`") else parts[-1]
    spelled = f"`{quoted}`" if text[:end].endswith("`") and quoted[:1] != "`" else quoted
    leaf: Span = (end - len(spelled), end)
    start = len(text) - len(text.lstrip())
    # A version, as in orders@v3, is no part of the name.
    if version := re.search(r"@v?\d+$", parts[-1]):
        parts[-1], leaf = parts[-1][: version.start()], (leaf[0], end - len(version[0]))
    return use_of([*((part, (start, start)) for part in parts[:-1]), (parts[-1], leaf)])


def _arguments(given: Value, text: str) -> list[Mapping[str, str]]:
    """Each set of strings that the markers in `IDENTIFIER(...)` may be given."""
    if isinstance(given, Items) and given.exact:
        given = Pairs({str(index): value for index, value in enumerate(given.values)})
    if not isinstance(given, Pairs) or "IDENTIFIER" not in text.upper():
        return [{}]
    found: list[Mapping[str, str]] = []

    def collect(*values: Value) -> None:
        pairs = zip(given.entries, values, strict=True)
        found.append({k: as_text(v) for k, v in pairs if is_plain(v) and not has_hole(v)})

    spread(collect, *given.entries.values())
    return found or [{}]
