"""Expectations, and other conditions on rows, as steps in a DataFrame's plan."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from lhp.codes import run as codes
from lhp.model import Diagnostic, Origin
from lhp.run.declarations import Expectation, OnViolation

_BROKEN = re.compile(r"\[USER_RAISED_EXCEPTION\] <lhp (\d+) (.*?) lhp>", re.S)
_ROW_WIDTH = 400


@dataclass(frozen=True)
class Count:
    name: str
    action: OnViolation
    violations: int


class Quality:
    """Those of one task."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, OnViolation]] = Counter()
        self._watched: dict[str, list[tuple[str, OnViolation]]] = {}
        self._guards: list[Callable[[str], Diagnostic]] = []

    @property
    def counts(self) -> list[Count]:
        return [Count(name, action, n) for (name, action), n in self._counts.items()]

    def expect(
        self,
        df: DataFrame,
        expectations: list[Expectation],
        origin_of: Callable[[str], Origin],
        exempt: Column | None = None,
    ) -> DataFrame:
        """A condition that is NULL is broken. A stream's counts come with `note_progress`."""
        if not expectations:
            return df
        holds = [F.expr(f"({condition}\n) IS TRUE") for _, condition, _ in expectations]
        holds = holds if exempt is None else [own | exempt for own in holds]
        keys = [(name, action) for name, _, action in expectations]
        counts = [F.count_if(~own).alias(f"n{n}") for n, own in enumerate(holds)]
        found: Iterable[int] = [0] * len(keys)
        if df.isStreaming:
            metric = f"expectations_{len(self._watched)}"
            self._watched[metric], df = keys, df.observe(metric, *counts)
        else:
            found = df.agg(*counts).collect()[0]
        for key, count, own, (name, condition, action) in zip(
            keys, found, holds, expectations, strict=True
        ):
            self._counts[key] += count
            if action == "fail" and (count or df.isStreaming):
                words = {"name": name, "condition": " ".join(condition.split())}
                df = self.guard(df, own, codes.EXPECTATION, origin_of(name), **words)
                if count:
                    df.count()  # raises, which a filter further on might keep it from doing
        for own, (_, action) in zip(holds, keys, strict=True):
            df = df.where(own) if action == "drop" else df
        return df

    def guard(
        self, df: DataFrame, holds: Column, rule: Any, origin: Origin, **words: str
    ) -> DataFrame:
        """Fails the write at the first row for which a condition does not hold."""
        row = F.to_json(F.struct("*"), {"ignoreNullFields": "false"}).substr(1, _ROW_WIDTH)
        message = F.concat(F.lit(f"<lhp {len(self._guards)} "), row, F.lit(" lhp>"))
        self._guards.append(lambda row: rule(origin, row=row, **words))
        return df.where(F.assert_true(holds, message).isNull())

    def broken(self, message: str) -> Diagnostic | None:
        """The guard that an error of Spark comes from, if any."""
        match = _BROKEN.search(message)
        return self._guards[int(match[1])](match[2]) if match else None

    def note_progress(self, metrics: Mapping[str, list[int]]) -> None:
        for metric in metrics.keys() & self._watched.keys():
            self._counts.update(dict(zip(self._watched[metric], metrics[metric], strict=True)))
