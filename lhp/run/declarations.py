"""Stands for `pyspark.pipelines`. Its functions only record what a pipeline's files declare."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partialmethod
from typing import Any, Literal

from pyspark.sql import DataFrame

from lhp.names import canonical
from lhp.run.access import refuse
from lhp.run.session import Session

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]
OnViolation = Literal["warn", "drop", "fail"]
Expectation = tuple[str, str, OnViolation]
"""Its name, its condition and what a violation does."""

_IN_SETTINGS: dict[str, OnViolation] = {
    "expect_all": "warn",
    "expect_all_or_drop": "drop",
    "expect_all_or_fail": "fail",
}


@dataclass(frozen=True)
class Dataset:
    """A view, table or sink."""

    name: str
    kind: Literal["view", "table", "materialized_view", "streaming_table", "sink", "handler"]
    function: Function | None
    settings: Mapping[str, Any]

    @property
    def expectations(self) -> list[Expectation]:
        return getattr(self.function, "expectations", []) + [
            (name, condition, action)
            for key, action in _IN_SETTINGS.items()
            for name, condition in (self.settings.get(key) or {}).items()
        ]


@dataclass(frozen=True)
class Flow:
    name: str
    kind: Literal["append", "update", "replace", "cdc", "snapshot"]
    source: Function | str
    settings: Mapping[str, Any] = field(default_factory=dict)


class Declarations:
    def __init__(self, spark: Session) -> None:
        self._spark = spark
        self.datasets: dict[str, Dataset] = {}
        self.flows: dict[str, list[Flow]] = defaultdict(list)
        """By their target."""

    def _dataset(
        self, kind: Any, function: Function | None = None, /, name: str = "", **settings: Any
    ) -> Any:
        def record(function: Function) -> Function:
            own = name or function.__name__
            self.datasets[canonical(own)] = Dataset(own, kind, function, settings)
            return function

        return record(function) if function else record

    def _flow(self, kind: Any, /, target: str, name: str = "", **settings: Any) -> Decorator:
        def record(function: Function) -> Function:
            flow = Flow(name or function.__name__, kind, function, settings)
            self.flows[canonical(target)].append(flow)
            return function

        return record

    def _changes(self, kind: Any, /, target: str, source: Any, **settings: Any) -> None:
        name = settings.get("name") or target
        self.flows[canonical(target)].append(Flow(name, kind, source, settings))

    def _expect(self, action: OnViolation, conditions: Mapping[str, str]) -> Decorator:
        def record(function: Function) -> Function:
            own = [(name, condition, action) for name, condition in conditions.items()]
            vars(function)["expectations"] = own + getattr(function, "expectations", [])
            return function

        return record

    temporary_view = partialmethod(_dataset, "view")
    table = partialmethod(_dataset, "table")
    materialized_view = partialmethod(_dataset, "materialized_view")
    foreach_batch_sink = partialmethod(_dataset, "handler")
    append_flow = partialmethod(_flow, "append")
    update_flow = partialmethod(_flow, "update")
    replace_flow = partialmethod(_flow, "replace")
    create_auto_cdc_flow = partialmethod(_changes, "cdc")
    create_auto_cdc_from_snapshot_flow = partialmethod(_changes, "snapshot")
    expect_all = partialmethod(_expect, "warn")
    expect_all_or_drop = partialmethod(_expect, "drop")
    expect_all_or_fail = partialmethod(_expect, "fail")

    def create_streaming_table(self, name: str, **settings: Any) -> None:
        self.datasets[canonical(name)] = Dataset(name, "streaming_table", None, settings)

    def create_sink(self, name: str, **settings: Any) -> None:
        self.datasets[canonical(name)] = Dataset(name, "sink", None, settings)

    def read(self, name: str) -> DataFrame:
        return self._spark.read.table(name)

    def read_stream(self, name: str) -> DataFrame:
        return self._spark.readStream.table(name)

    readStream = read_stream

    def __reduce__(self) -> tuple[Any, ...]:
        """A module that imports this may go to Spark's workers, which have no pipeline."""
        return object, ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"`dp.{name}` in a module of your own", "Declare it with an action.")
