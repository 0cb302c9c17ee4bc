"""One task's view of its pipeline: the generated code, executed as far as the task needs it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from msgspec.structs import replace
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame

from lhp import names
from lhp.codes import run as codes
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem
from lhp.model import Action, Flowgroup
from lhp.run import delta_api, errors
from lhp.run.access import GENERATED, Utilities, redacted
from lhp.run.autoloader import Loader
from lhp.run.catalog import Catalog
from lhp.run.declarations import Dataset, Declarations
from lhp.run.modules import Modules
from lhp.run.quality import Quality
from lhp.run.scope import Scope
from lhp.run.session import Session
from lhp.run.store import FOLDER, Load


@dataclass
class Program:
    """What all the tasks of a run share."""

    compilation: Compilation
    catalog: Catalog
    is_local: bool = True
    stand_ins: dict[tuple[str, str], str] = field(default_factory=dict)
    """For views whose code is not run, by pipeline and name: the table that has their rows."""

    def __post_init__(self) -> None:
        self._flowgroups = {(f.pipeline, f.name): f for f in self.compilation.flowgroups}
        self.sources = errors.Sources(self.compilation.project.files, self.flowgroup_of)

    def flowgroup_of(self, action: Action) -> Flowgroup:
        return self._flowgroups[action.pipeline, action.flowgroup]


class Pipeline(Scope):
    def __init__(self, spark: Session, program: Program, name: str) -> None:
        super().__init__(spark, program.catalog, program.is_local)
        self.program, self._name, self._graph = program, name, program.compilation.graph
        self.declared, self.quality = Declarations(spark), Quality()
        self.loads: dict[str, Load] = {}
        self.notes: list[str] = []
        self._views: dict[str, DataFrame] = {}
        self._running: list[Action] = []
        self._seen: list[Action] = []
        spark.configure(program.compilation.settings.site(name).data.get("configuration", {}))
        self.utilities = Utilities()
        given = {"spark": spark, "dbutils": self.utilities}
        stand_ins = {"pyspark.pipelines": self.declared, "dlt": self.declared}
        self.modules = Modules(
            given,
            stand_ins
            | {"databricks.sdk.runtime": SimpleNamespace(**given), "delta.tables": delta_api}
            | {"delta.DeltaTable": delta_api.DeltaTable}
            | {"pyspark.dbutils": SimpleNamespace(DBUtils=lambda spark=None: Utilities())},
        )

    @contextmanager
    def running(self, action: Action) -> Iterator[None]:
        """Whatever fails within is the action's fault, unless a place in it is known."""
        self._running.append(action)
        self._seen.append(action)
        try:
            # Before its code asks for secrets that would be of no use.
            self.spark.access.check(action.kind.partition("/")[2])
            self.modules.execute(self.program.flowgroup_of(action))
            yield
        except (Exception, SystemExit) as error:
            raise self._explained(error, errors.places(error)) from None
        finally:
            self._running.pop()

    def _explained(self, error: BaseException, places: list[errors.Place]) -> Problem:
        action = self._running[-1]
        origin = self.program.sources.of_error(error, action, self._seen[::-1], places)
        if isinstance(error, Problem):
            found = list(error.diagnostics)
        elif broken := self.quality.broken(errors.full_text(error)):
            found = [broken]
        else:
            what = action.output.name if action.output else action.name
            reason = self.as_written(errors.reason(error))
            found = [codes.FAILED(None, what=what, reason=reason, advice=errors.advice(error))]
        return Problem(
            *(replace(d, origin=d.origin or origin, message=redacted(d.message)) for d in found)
        )

    def evaluate(self, function: Callable[[], Any]) -> DataFrame:
        """Has Spark check the result at once, so that a fault is found in its own action."""
        df = function()
        if not isinstance(df, DataFrame):
            raise TypeError(f"the result is {type(df).__name__}, not a DataFrame")
        try:
            df.schema  # noqa: B018
        except AnalysisException as error:
            places = errors.first_invalid_step(function, {GENERATED, *self.modules.files})
            raise self._explained(error, places) from None
        return df

    def checked(self, df: DataFrame, dataset: Dataset, exempt: Column | None = None) -> DataFrame:
        action, sources = self._running[-1], self.program.sources
        expectations = dataset.expectations
        df = self.quality.expect(df, expectations, lambda n: sources.of_word(action, n), exempt)
        return self.evaluate(lambda: df)

    def qualified(self, name: str) -> str:
        key = self._name, names.canonical(name)
        if key in self.program.stand_ins:
            return self.program.stand_ins[key]
        if key in self._graph.views:
            return "/".join(key)
        return self._graph.qualified(name, self._name)

    def read(self, name: str, options: Mapping[str, str], streaming: bool) -> DataFrame | None:
        df = self._view(name)
        return super().read(name, options, streaming) if df is None else df

    def in_spark(self, name: str, *, written: bool = False, streaming: bool = False) -> str:
        if written or (df := self._view(name)) is None:
            return super().in_spark(name, written=written, streaming=streaming)
        df.createOrReplaceTempView(own := names.quote(names.split(name)[-1]))
        return own

    def load_files(self, path: str, schema: str, options: Mapping[str, str]) -> DataFrame:
        key = f"{self._running[-1].name} {path}"
        loader = Loader(self.spark, path, options, self.loads.setdefault(key, Load()))
        if not loader.files:
            folder = self.as_written(self.spark.access.path(path))
            self.notes.append(f"no files in {redacted(folder)}")
        self.streamed[FOLDER] = self.catalog.store.base
        return loader.stream(schema)

    def _view(self, name: str) -> DataFrame | None:
        key = names.canonical(name)
        if key in self._views:
            return self._views[key]
        producers = [self._graph.actions[i] for i in self._graph.views.get((self._name, key), ())]
        if (self._name, key) in self.program.stand_ins:
            streams = producers[0].streaming
            return None if streams is None else super().read(name, {}, streams)
        with self.running((producers or self._running)[-1]):
            view = self.declared.datasets.get(key)
            if not (view and view.kind == "view" and view.function):
                return None
            self.spark.configure(view.settings.get("spark_conf") or {})
            df = self.checked(self.evaluate(view.function), view)
        return self._views.setdefault(key, df.alias(key))
