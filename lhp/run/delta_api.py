"""Stands for `delta.tables`, whose own classes need a plug-in on a Spark Connect server."""

from __future__ import annotations

import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from lhp import names
from lhp.run.access import refuse
from lhp.run.session import Session

__all__ = ["DeltaMergeBuilder", "DeltaTable"]

Expression = str | Column


class _Partial:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"`{type(self).__name__}.{name}`", "Write it as SQL.")


class DeltaTable(_Partial):
    def __init__(self, spark: Session, name: str, alias: str = "") -> None:
        self._spark, self._name, self._alias = spark, name, alias

    @classmethod
    def forName(cls, sparkSession: Session, tableOrViewName: str) -> DeltaTable:
        sparkSession.read.table(tableOrViewName).schema  # noqa: B018 - fails if there is none
        return cls(sparkSession, tableOrViewName)

    @classmethod
    def forPath(cls, sparkSession: Session, path: str) -> DeltaTable:
        return cls.forName(sparkSession, f"delta.{names.quote(path)}")

    @classmethod
    def isDeltaTable(cls, sparkSession: Session, identifier: str) -> bool:
        return sparkSession.delta(identifier) is not None

    def alias(self, aliasName: str) -> DeltaTable:
        return DeltaTable(self._spark, self._name, aliasName)

    def toDF(self) -> DataFrame:
        df = self._spark.read.table(self._name)
        return df.alias(self._alias) if self._alias else df

    def history(self, limit: int | None = None) -> DataFrame:
        return self._spark.sql(f"DESCRIBE HISTORY {self._name}" + f" LIMIT {limit}" * bool(limit))

    def detail(self) -> DataFrame:
        return self._spark.sql(f"DESCRIBE DETAIL {self._name}")

    def delete(self, condition: Expression | None = None) -> None:
        self._every_row().whenMatchedDelete(condition).execute()

    def update(
        self, condition: Expression | None = None, set: Mapping[str, Expression] = {}
    ) -> None:
        self._every_row().whenMatchedUpdate(condition, set).execute()

    def merge(self, source: DataFrame, condition: Expression) -> DeltaMergeBuilder:
        view = names.quote(self._alias or names.split(self._name)[-1])
        return DeltaMergeBuilder(source.mergeInto(view, _column(condition)), self._as_view(view))

    @contextmanager
    def _as_view(self, view: str) -> Iterator[None]:
        """Spark's own merge takes a name and no alias, so a view supplies the alias."""
        spark, table = self._spark, self._spark.read.table(self._name)
        # Users' code may have a view of that name.
        aside = f"aside_{uuid.uuid4().hex}" if spark.is_temporary(view) else ""
        with ExitStack() as afterwards:
            if aside:
                spark.plain_sql(f"ALTER VIEW {view} RENAME TO {aside}")
                afterwards.callback(spark.plain_sql, f"ALTER VIEW {aside} RENAME TO {view}")
            table.createTempView(view)
            afterwards.callback(spark.plain_sql, f"DROP VIEW {view}")
            yield

    def _every_row(self) -> DeltaMergeBuilder:
        return self.merge(self._spark.range(1).toDF("__lhp_any"), "true")


class DeltaMergeBuilder(_Partial):
    def __init__(self, writer: Any, target: AbstractContextManager[None]) -> None:
        self._writer, self._target = writer, target

    def _add(
        self,
        when: str,
        condition: Expression | None,
        action: str,
        *values: Mapping[str, Expression],
    ) -> Any:
        clause = getattr(self._writer, when)(None if condition is None else _column(condition))
        getattr(clause, action)(*({k: _column(v) for k, v in own.items()} for own in values))
        return self

    def whenMatchedUpdate(
        self, condition: Expression | None = None, set: Mapping[str, Expression] = {}
    ) -> Any:
        return self._add("whenMatched", condition, "update", set)

    def whenMatchedUpdateAll(self, condition: Expression | None = None) -> Any:
        return self._add("whenMatched", condition, "updateAll")

    def whenMatchedDelete(self, condition: Expression | None = None) -> Any:
        return self._add("whenMatched", condition, "delete")

    def whenNotMatchedInsert(
        self, condition: Expression | None = None, values: Mapping[str, Expression] = {}
    ) -> Any:
        return self._add("whenNotMatched", condition, "insert", values)

    def whenNotMatchedInsertAll(self, condition: Expression | None = None) -> Any:
        return self._add("whenNotMatched", condition, "insertAll")

    def whenNotMatchedBySourceUpdate(
        self, condition: Expression | None = None, set: Mapping[str, Expression] = {}
    ) -> Any:
        return self._add("whenNotMatchedBySource", condition, "update", set)

    def whenNotMatchedBySourceDelete(self, condition: Expression | None = None) -> Any:
        return self._add("whenNotMatchedBySource", condition, "delete")

    def withSchemaEvolution(self) -> DeltaMergeBuilder:
        self._writer.withSchemaEvolution()
        return self

    def execute(self) -> None:
        with self._target:
            self._writer.merge()


def _column(expression: Expression) -> Column:
    return F.expr(expression) if isinstance(expression, str) else expression
