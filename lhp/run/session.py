"""A Spark session in which names and paths that were written for Databricks work.

Every read, statement and write passes through here, so none can reach a table or a system by
accident. pyspark has no public hook for that, which is why its version is held to one release.
"""

from __future__ import annotations

import logging
import re
import warnings
from collections.abc import Mapping
from typing import Any, NoReturn, Protocol, cast

from pyspark.errors import AnalysisException
from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame
from pyspark.sql import SparkSession as PublicSession
from pyspark.sql.connect import plan as plans
from pyspark.sql.connect.catalog import Catalog
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.connect.streaming.readwriter import DataStreamReader

from lhp import lineage, names
from lhp.run.access import CONNECTOR, FILES, Access, refuse
from lhp.run.statements import with_local_paths

_DROP = re.compile(r"\s*DROP\s+TABLE\s+(?:IF\s+EXISTS\s+)?(lhp_(own_)?[\da-f]{16})\.", re.I)
_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    # With this, Spark 4.2 hangs on a Python UDF that reads straight from a table.
    "spark.sql.execution.arrow.pythonUDF.columnarInput.enabled": "false",
    "spark.sql.sources.default": "delta",
    "spark.sql.streaming.numRecentProgressUpdates": "100000",
}

# These would print each error a second time, secrets included.
for _name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
    PySparkLogger.getLogger(_name).setLevel(logging.CRITICAL)
warnings.filterwarnings("ignore", r"\[RETRIES_EXCEEDED]")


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
        dropped = _DROP.match(query := self._localised(sqlQuery))
        if dropped and not dropped[2]:
            refuse("Dropping a seed, or a table of a pipeline,", "Use --full-refresh.")
        df = self.plain_sql(query, args, **kwargs)
        if dropped:  # Spark keeps the files of a table that it did not create
            self.plain_sql(f"DROP DATABASE {dropped[1]} CASCADE")
        return df

    def cloneSession(self, new_session_id: str | None = None) -> NoReturn:
        refuse("A second Spark session", "Use the one that your code is given.")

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
        # A `{name}` stands for a DataFrame.
        doubts = [doubt for doubt in found.doubts if not re.fullmatch(r"{\w+}", doubt.expression)]
        if doubts and not self._is_local:
            refuse("SQL whose tables cannot be told", "It might change the server's own tables.")
        written = {names.canonical(ref.name) for ref in found.references if ref.written}
        streamed = {names.canonical(ref.name) for ref in found.references if ref.streaming}

        def rename(name: str) -> str:
            key = names.canonical(name)
            return self.names.in_spark(name, written=key in written, streaming=key in streamed)

        return with_local_paths(lineage.rename_sql(query, rename), self.access)

    def source(self, plan: plans.LogicalPlan) -> DataFrame | None:
        """What a reader's plan stands for. None means the plan itself, which may be changed."""
        if isinstance(plan, plans.Read):
            return self.names.read(plan.table_name, plan.options, bool(plan._is_streaming))
        if isinstance(plan, plans.DataSource):
            kind, options = (plan._format or "delta").lower(), dict(plan._options or {})
            self.access.check(kind)
            if kind in (*FILES, "cloudfiles"):
                paths = plan._paths or [v for k, v in options.items() if k.lower() == "path"]
                options = {key: value for key, value in options.items() if key.lower() != "path"}
                if kind == "cloudfiles":
                    return self.names.load_files("".join(paths), plan._schema or "", options)
                place = self.access.path if kind == "delta" else self.access.pattern
                plan._paths, plan._options = [place(path) for path in paths], options
        return None

    def _command(self, command: Any, *more: Any, **keywords: Any) -> Any:
        kind = command.WhichOneof("command_type")
        operation = getattr(command, kind)
        if kind in ("write_operation", "write_stream_operation_start"):
            self._localise_write(operation, getattr(operation, "table", operation))
        elif kind == "write_operation_v2":
            self.access.check(operation.provider.lower())
            operation.table_name = self.names.in_spark(operation.table_name, written=True)
        elif kind == "merge_into_table_command":
            name = operation.target_table_name
            operation.target_table_name = self.names.in_spark(name, written=True)
        return self._execute(command, *more, **keywords)

    def _localise_write(self, write: Any, table: Any) -> None:
        kind = (getattr(write, "source", "") or getattr(write, "format", "") or "delta").lower()
        self.access.check(kind)
        if kind in FILES:
            if write.path:
                write.path = self.access.path(write.path)
            for key in [key for key in write.options if key.lower() == "path"]:
                if table.table_name:  # the table's files are wherever lhp keeps them
                    del write.options[key]
                else:
                    write.options[key] = self.access.path(write.options[key])
        elif not CONNECTOR.fullmatch(kind) and kind not in ("noop", "console", "memory"):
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
    def _execute_and_fetch(self, catalog: plans.LogicalPlan) -> Any:
        fields = vars(catalog)
        if name := fields.get("_table_name"):
            name = f"{fields['_db_name']}.{name}" if fields.get("_db_name") else name
            name = cast(Session, self._sparkSession).names.in_spark(name, written=True)
            fields.update(_table_name=name, _db_name=None)
        return super()._execute_and_fetch(catalog)

    def createTable(self, *arguments: Any, **options: Any) -> NoReturn:
        refuse("This change to the catalog", "Write it as SQL.")

    createDatabase = dropDatabase = dropView = createTable


def _get_or_create(builder: PublicSession.Builder) -> Any:
    """As on Databricks, users' code that asks for a session gets the one that it runs in."""
    active = SparkSession.getActiveSession()
    return active if isinstance(active, Session) else _GET_OR_CREATE(builder)


_GET_OR_CREATE = PublicSession.Builder.getOrCreate
PublicSession.Builder.getOrCreate = _get_or_create  # type: ignore[method-assign,assignment]
