"""What a run may reach: secrets, paths and other systems."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from importlib.metadata import version
from typing import Any, NoReturn
from urllib.parse import quote

from lhp.codes import run as codes
from lhp.diagnostics import Problem

GENERATED = "<generated>"
"""The file name that tracebacks show for generated code."""
SYSTEMS = {
    "jdbc": "a database over JDBC",
    "kafka": "Kafka",
    "custom": "whatever a custom sink writes to",
    "storage": "cloud storage",
}

FILES = ("delta", "parquet", "csv", "json", "orc", "avro", "text", "binaryfile", "xml")
CONNECTOR = re.compile(r"`?(?:(jdbc|kafka)|org\.apache\.spark\..*(jdbc|kafka).*)`?")

_SECRET = "LHP_SECRET_"
_ON_DATABRICKS = re.compile(
    r"(?:dbfs:|/dbfs(?=/))?/+(?:Volumes/|(?=(?:mnt|FileStore|Workspace|databricks-datasets)/))"
    r"|dbfs:/+|/dbfs/"
)
_URI = re.compile(r"(?!file:)([a-z][a-z\d+]+):/+")
_DRIVERS = {
    "postgresql": "org.postgresql:postgresql:42.7.4",
    "mysql": "com.mysql:mysql-connector-j:9.1.0",
    "mariadb": "org.mariadb.jdbc:mariadb-java-client:3.5.1",
    "sqlserver": "com.microsoft.sqlserver:mssql-jdbc:12.8.1.jre11",
    "oracle": "com.oracle.database.jdbc:ojdbc11:23.6.0.24.10",
}


class Access:
    def __init__(self, base: str, allowed: Collection[str]) -> None:
        self._base, self.allowed = base, allowed

    def path(self, path: str) -> str:
        """Where Spark finds a path that was written for Databricks."""
        if path.startswith(f"{self._base}/"):
            return path
        if match := _ON_DATABRICKS.match(path):
            return f"{self._base}/volumes/{path[match.end() :]}"
        if match := _URI.match(path):
            local = f"{self._base}/volumes/{match[1]}/{path[match.end() :]}"
            return path if "storage" in self.allowed else local
        return path if os.path.isabs(path) or path.startswith("file:") else f"{self._base}/{path}"

    def pattern(self, path: str) -> str:
        """The same for a reader of files, to which the project's own path is no glob."""
        path = self.path(path)
        inside = path.startswith(f"{self._base}/")
        return literal(self._base) + path.removeprefix(self._base) if inside else path

    def check(self, format: str) -> None:
        if match := CONNECTOR.fullmatch(format):
            self.require(match[1] or match[2])

    def require(self, kind: str) -> None:
        if kind not in self.allowed:
            raise Problem(codes.NOT_ALLOWED(None, system=SYSTEMS[kind], kind=kind))


def literal(path: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def packages(code: Iterable[str], allowed: Collection[str]) -> Iterator[str]:
    """The jars, as Maven coordinates, that some generated code needs."""
    text = "\n".join([*code, *_secrets()]).lower()
    if "kafka" in allowed:
        yield f"org.apache.spark:spark-sql-kafka-0-10_2.13:{version('pyspark')}"
    if re.search(r"[\"'.]avro\b", text):
        yield f"org.apache.spark:spark-avro_2.13:{version('pyspark')}"
    if "jdbc" in allowed:
        yield from (driver for name, driver in _DRIVERS.items() if f"jdbc:{name}" in text)


class Utilities:
    """Stands for `dbutils`."""

    def __init__(self) -> None:
        self._missing: dict[str, Problem] = {}

    @property
    def secrets(self) -> Utilities:
        return self

    def get(self, scope: str, key: str) -> str:
        variable = _SECRET + re.sub(r"\W", "_", f"{scope}_{key}", flags=re.ASCII).upper()
        if variable in os.environ:
            return os.environ[variable]
        problem = Problem(codes.NO_SECRET(None, scope=scope, key=key, variable=variable))
        caller = sys._getframe(1).f_code
        if (caller.co_filename, caller.co_name) != (GENERATED, "<module>"):
            raise problem
        # A sink's secret is looked up as its file is executed, which other tables need too.
        self._missing[mark := f"<no {variable}>"] = problem
        return mark

    def require_secrets(self, *declarations: object) -> None:
        for mark, problem in self._missing.items():
            if mark in repr(declarations):
                raise problem

    def getBytes(self, scope: str, key: str) -> bytes:
        return self.get(scope, key).encode()

    def __reduce__(self) -> tuple[Any, ...]:
        """Spark's workers get this in its place. As on Databricks, they have no secrets."""

        class Absent:
            @property
            def secrets(self) -> NoReturn:
                raise RuntimeError("Spark's workers cannot look up secrets. Pass them the value.")

        return Absent, ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"dbutils' `{name}`", "Of dbutils, only secrets exist here.")


def refuse(what: str, advice: str = "Leave this table out with --exclude.") -> NoReturn:
    raise Problem(codes.UNSUPPORTED(None, what=what, advice=advice))


def redacted(text: str) -> str:
    for secret in sorted(_secrets(), key=len, reverse=True):
        # Messages escape a secret's quotes, backslashes and line breaks, or fold its spaces.
        words = (r"\\*".join(map(re.escape, word)) for word in secret.split())
        for spelling in r"(?:\s|\\+[nrt])+\\*".join(words), re.escape(quote(secret, safe="")):
            text = re.sub(spelling, "[REDACTED]", text, flags=re.IGNORECASE)
    return text


def _secrets() -> list[str]:
    return [text for name, text in os.environ.items() if name.startswith(_SECRET) and text.strip()]
