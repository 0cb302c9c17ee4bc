"""A Spark session in which names and paths that were written for Databricks work.

Every read, statement and write passes through here, so none can reach a table or a system by
accident. pyspark has no public hook for that, which is why its version is held to one release.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping
from typing import Any, Protocol, cast

from pyspark.errors import AnalysisException
from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame
from pyspark.sql.connect import plan as plans
from pyspark.sql.connect.catalog import Catalog
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.connect.streaming.readwriter import DataStreamReader
from sqlglot.tokenizer_core import TokenType

from lhp import lineage, names
from lhp.lineage.rename import edited
from lhp.lineage.sql_tokens import Unreadable, tokenize, word
from lhp.run.access import Access, refuse

_FILES = ("delta", "parquet", "csv", "json", "orc", "avro", "text", "binaryfile", "xml")
_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.sources.default": "delta",
    "spark.sql.streaming.numRecentProgressUpdates": "100000",
}

# These would print each error a second time, secrets included.
for _name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
    PySparkLogger.getLogger(_name).setLevel(logging.CRITICAL)


class Names(Protocol):
    """What the names in a session stand for."""

    def read(self, name: str, options: Mapping[str, str], streaming: bool) -> DataFrame | None:
        """None leaves the name to Spark."""

    def in_spark(self, name: str, *, written: bool = False, streaming: bool = False) -> str:
        """The name under which Spark's own catalog has it."""

    def load_files(self, path: str, schema: str, options: Mapping[str, str]) -> DataFrame:
        """Stands for Auto Loader."""


class Session(SparkSession):
    names: Names

    def __init__(self, url: str, access: Access, session_id: str, is_local: bool) -> None:
        channel = DefaultChannelBuilder(url)
        channel.set(channel.PARAM_SESSION_ID, session_id)
        super().__init__(channel)
        # By default a server that is gone is tried for ten minutes.
        self.client.set_retry_policies([DefaultPolicy(max_retries=4)])
        self.access, self._is_local = access, is_local
        self._execute = self.client.execute_command
        self.client.execute_command = self._command  # type: ignore[method-assign]

    def open(self, names: Names) -> None:
        self.names = names
        SparkSession._active_session.session = self
        self.configure(_SETTINGS)

    def configure(self, settings: Mapping[str, Any]) -> None:
        """A setting that only a cluster can have is passed over."""
        if settings:
            self.conf._set_all(dict(settings), silent=True)

    @property
    def read(self) -> DataFrameReader:
        return _Reader(self)

    @property
    def readStream(self) -> DataStreamReader:
        return _StreamReader(self)

    @property
    def catalog(self) -> Catalog:
        return _Catalog(self)

    def sql(self, sqlQuery: str, args: Any = None, **kwargs: Any) -> DataFrame:
        return self.plain_sql(self._localised(sqlQuery), args, **kwargs)

    def plain_sql(self, query: str, args: Any = None, **kwargs: Any) -> DataFrame:
        return super().sql(query, args, **kwargs)

    def delta(self, location: str) -> DataFrame | None:
        """The Delta table at a location, if there is one."""
        df = self.read.format("delta").load(location)
        try:
            return df if df.columns else None
        except AnalysisException as error:
            if error.getCondition() not in ("PATH_NOT_FOUND", "DELTA_MISSING_DELTA_TABLE"):
                raise
            return None

    def is_temporary(self, name: str) -> bool:
        """Whether users' code has made a view of this name."""
        catalog, parts = Catalog(self), names.split(name)
        may_be = len(parts) == 1 or parts[0].lower() == "global_temp"
        return may_be and catalog.tableExists(name) and catalog.getTable(name).isTemporary

    def _localised(self, query: str) -> str:
        found = lineage.of_sql(query)
        if not self._is_local and any(doubt.kind == "syntax" for doubt in found.doubts):
            refuse("SQL whose tables cannot be told", "It might change the server's own tables.")
        written = {names.canonical(ref.name) for ref in found.references if ref.written}
        streamed = {names.canonical(ref.name) for ref in found.references if ref.streaming}

        def rename(name: str) -> str:
            key = names.canonical(name)
            return self.names.in_spark(name, written=key in written, streaming=key in streamed)

        return self._with_local_paths(lineage.rename_sql(query, rename))

    def _with_local_paths(self, query: str) -> str:
        try:
            tokens = tokenize(query)
        except Unreadable:  # Spark will say what is wrong
            return query
        edits = {}
        for first, second, third in zip(tokens, tokens[1:], tokens[2:], strict=False):
            is_quoted = word(second) == "." and third.token_type == TokenType.IDENTIFIER
            if is_quoted and first.text.lower() in _FILES and "/" in third.text:
                edits[third.start, third.end + 1] = names.quote(self.access.path(third.text))
            elif word(first) == "USING" and word(second) in ("JDBC", "KAFKA"):
                self.access.require(second.text.lower())
        return edited(query, edits)

    def source(self, plan: plans.LogicalPlan) -> DataFrame | None:
        """What a reader's plan stands for. None means the plan itself, which may be changed."""
        if isinstance(plan, plans.Read):
            return self.names.read(plan.table_name, plan.options, bool(plan._is_streaming))
        if isinstance(plan, plans.DataSource):
            kind, options = (plan._format or "delta").lower(), dict(plan._options or {})
            self._check(kind)
            if kind in (*_FILES, "cloudfiles"):
                paths = plan._paths or [v for k, v in options.items() if k.lower() == "path"]
                options = {key: value for key, value in options.items() if key.lower() != "path"}
                if kind == "cloudfiles":
                    return self.names.load_files("".join(paths), plan._schema or "", options)
                place = self.access.path if kind == "delta" else self.access.pattern
                plan._paths, plan._options = [place(path) for path in paths], options
        return None

    def _check(self, kind: str) -> None:
        if match := re.search("jdbc|kafka", kind):
            self.access.require(match[0])

    def _command(self, command: Any, *more: Any, **keywords: Any) -> Any:
        kind = command.WhichOneof("command_type")
        operation = getattr(command, kind)
        if kind in ("write_operation", "write_stream_operation_start"):
            self._localise_write(operation, getattr(operation, "table", operation))
        elif kind == "write_operation_v2":
            operation.table_name = self.names.in_spark(operation.table_name, written=True)
        elif kind == "merge_into_table_command":
            name = operation.target_table_name
            operation.target_table_name = self.names.in_spark(name, written=True)
        return self._execute(command, *more, **keywords)

    def _localise_write(self, write: Any, table: Any) -> None:
        kind = (getattr(write, "source", "") or getattr(write, "format", "") or "delta").lower()
        self._check(kind)
        if kind in _FILES:
            if write.path:
                write.path = self.access.path(write.path)
            for key in [key for key in write.options if key.lower() == "path"]:
                if table.table_name:  # the table's files are wherever lhp keeps them
                    del write.options[key]
                else:
                    write.options[key] = self.access.path(write.options[key])
        elif not re.search("jdbc|kafka|^(noop|console|memory)$", kind):
            self.access.require("custom")
        if table.table_name:
            table.table_name = self.names.in_spark(table.table_name, written=True)


class _Reader(DataFrameReader):
    def _df(self, plan: plans.LogicalPlan) -> Any:
        df = cast(Session, self._client).source(plan)
        return super()._df(plan) if df is None else df


class _StreamReader(DataStreamReader):
    def _df(self, plan: plans.LogicalPlan) -> Any:
        df = cast(Session, self._client).source(plan)
        return super()._df(plan) if df is None else df


class _Catalog(Catalog):
    def tableExists(self, tableName: str, dbName: str | None = None) -> bool:
        name = f"{dbName}.{tableName}" if dbName else tableName
        return super().tableExists(
            cast(Session, self._sparkSession).names.in_spark(name, written=True)
        )
