"""What names stand for in a session that has no pipeline, such as that of a query."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pyspark.sql import DataFrame

from lhp import names
from lhp.run.access import refuse
from lhp.run.catalog import Catalog
from lhp.run.session import Session
from lhp.run.store import Entry


class Scope:
    def __init__(self, spark: Session, catalog: Catalog, is_local: bool) -> None:
        self.spark, self.catalog, self._is_local = spark, catalog, is_local
        self.streamed: dict[str, str] = {}
        """The id of each table that is read as a stream."""
        spark.open(self)

    def qualified(self, name: str) -> str:
        return names.canonical(name)

    def read(self, name: str, options: Mapping[str, str], streaming: bool) -> DataFrame | None:
        reader = self.spark.readStream if streaming else self.spark.read
        first, *more = names.split(name)
        if first.lower() == "delta" and len(more) == 1 and "/" in more[0]:
            return reader.format("delta").options(**options).load(more[0])
        if not (entry := self._table(name, streaming)):
            return None
        location = self.catalog.store.location(entry)
        df = reader.format("delta").options(**options).load(location)
        return df.alias(names.split(name)[-1])

    def in_spark(self, name: str, *, written: bool = False, streaming: bool = False) -> str:
        if written and not self.spark.is_temporary(name):
            entry: Entry | None = self.catalog.for_writing(self.spark, self.qualified(name))
        else:
            entry = self._table(name, streaming)
        return self.catalog.in_spark(self.spark, entry) if entry else name

    def load_files(self, path: str, schema: str, options: Mapping[str, str]) -> DataFrame:
        refuse("Auto Loader outside a table's flow", "")

    def _table(self, name: str, streaming: bool) -> Entry | None:
        """None leaves the name to Spark. A remote server may have a table that we do not."""
        if self.spark.is_temporary(name):
            return None
        entry = self.catalog.find(self.spark, self.qualified(name))
        entry = entry if entry and self.catalog.has_files(self.spark, entry) else None
        if not entry and (self._is_local or self.catalog.produces(self.qualified(name))):
            raise self.catalog.missing(self.qualified(name))
        if entry and streaming:
            self.streamed[entry.name] = entry.id
        return entry

    def as_written(self, text: str) -> str:
        """A message of Spark, with the names and paths that users know."""
        for database, name in list(self.catalog.databases.items()):
            table = rf"(`?spark_catalog`?\.)?`?{database}`?\.`?\w+`?"
            text = re.sub(table, name.replace("\\", "\\\\"), text)
        folder = re.escape(self.catalog.store.base.lstrip("/"))
        return re.sub(rf"(file:)?/*{folder}/", "", text)
