"""The Python API of runs.

Call `engine.require_spark` before importing it.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from pyspark.errors import PySparkException

from lhp.codes import run as codes
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem
from lhp.emit.writer import state_folder
from lhp.project.files import Files
from lhp.run import errors
from lhp.run.access import Access, packages, redacted
from lhp.run.catalog import Catalog
from lhp.run.engine import Engine, open_engine
from lhp.run.pipeline import Pipeline, Program
from lhp.run.scheduler import Event, schedule
from lhp.run.session import Session
from lhp.run.store import Store
from lhp.run.tasks import Task
from lhp.run.update import Outcome, update


@dataclass(frozen=True)
class Setup:
    """Where work runs, and what it may reach."""

    remote: str | None = None
    remote_root: str | None = None
    allow: Collection[str] = ()
    packages: Sequence[str] = ()


class Runner:
    """A connection to an engine, and the tables of one environment or table config."""

    def __init__(self, engine: Engine, store: Store, allow: Collection[str]) -> None:
        self.engine, self.store, self._access = engine, store, Access(store.base, allow)
        self._sessions: dict[str, Session] = {}
        self._catalogs: list[Catalog] = []

    @contextmanager
    def session(self) -> Iterator[Session]:
        name = str(uuid.uuid4())
        spark = self._sessions[name] = self._connect(name)
        try:
            yield spark
        finally:
            if self._sessions.pop(name, None):
                spark.stop()

    def catalog(
        self, files: Files, produced: Collection[str] = (), store: Store | None = None
    ) -> Catalog:
        self._catalogs.append(Catalog(store or self.store, files, produced, self.engine.is_local))
        return self._catalogs[-1]

    def run(
        self,
        result: Compilation,
        tasks: Mapping[str, Task],
        workers: int = 4,
        refresh: bool = False,
    ) -> Generator[Event[Outcome]]:
        """A failed event's error is a `Problem`."""
        with self.store.locked():
            # The engine goes on with the work of a run that was killed.
            for file in self.store.sessions.iterdir():
                self._connect(file.name).stop()
                file.unlink()
            catalog = self.catalog(result.project.files, result.graph.tables)
            program = Program(
                result, catalog, self.engine.is_local, self._seeded_loads(result, catalog)
            )
            parents = {name: task.parents for name, task in tasks.items()}
            try:
                yield from schedule(
                    parents, lambda name: self.update(program, tasks[name], refresh), workers
                )
            finally:
                self.interrupt()
            self.store.sweep()

    def update(self, program: Program, task: Task, refresh: bool = False) -> Outcome:
        actions = [program.compilation.graph.actions[index] for index in task.actions]
        with self.session() as spark, reported(task.name):
            marker = program.catalog.store.sessions / spark.session_id
            marker.touch()
            try:
                return update(
                    Pipeline(spark, program, actions[0].pipeline), task.name, actions, refresh
                )
            finally:
                marker.unlink(missing_ok=True)

    def interrupt(self) -> None:
        """Ends the work of each open session, and waits for its streams to stop."""
        while self._sessions:
            with suppress(KeyError):
                self._sessions.popitem()[1].stop()

    def close(self) -> None:
        self.interrupt()
        if databases := [name for catalog in self._catalogs for name in catalog.borrowed]:
            with self.session() as spark, suppress(PySparkException):
                for name in databases:
                    spark.plain_sql(f"DROP DATABASE IF EXISTS {name} CASCADE")

    def check_remote(self) -> None:
        with self.session() as spark:
            problem, advice = "does not answer", "Check its address, such as sc://host:15002."
            try:
                extensions = spark.conf.get("spark.sql.extensions", "") or ""
                problem, advice = (
                    "has no Delta Lake",
                    "Start it with Delta's extension and catalog.",
                )
                if "DeltaSparkSessionExtension" in extensions:
                    if self.store.base != self.store.root.as_posix():
                        return
                    problem, advice = "cannot see this folder", "Pass --remote-root."
                    with NamedTemporaryFile(dir=state_folder(self.store.root), prefix="p") as probe:
                        spark.read.format("binaryFile").load(
                            Path(probe.name).as_posix()
                        ).inputFiles()
                    return
            except PySparkException:
                pass
        raise Problem(codes.NO_ENGINE(None, problem=f"the server {problem}", advice=advice))

    def _connect(self, name: str) -> Session:
        return Session(self.engine.url, self._access, name, self.engine.is_local)

    def _seeded_loads(self, result: Compilation, catalog: Catalog) -> dict[tuple[str, str], str]:
        """A seed that has the name of a load's view replaces that load."""
        graph = result.graph
        return {
            key: key[1]
            for key, (first, *_) in graph.views.items()
            if key[1] in catalog.seeds
            and graph.actions[first].kind.startswith("load/")
            and graph.actions[first].kind.removeprefix("load/") not in self._access.allowed
        }


@contextmanager
def open_runner(
    root: Path,
    scope: str,
    setup: Setup,
    result: Compilation | None = None,
    say: Callable[[str], None] = lambda text: None,
) -> Iterator[Runner]:
    """`scope` names the folder of the tables. `result` tells which jars a local engine needs."""
    state_folder(root)
    groups = result.flowgroups if result else ()
    code = [text for f in groups for text in (f.code, *(module.text for module in f.modules))]
    with open_engine(setup.remote, [*packages(code, setup.allow), *setup.packages], say) as engine:
        runner = Runner(engine, Store(root, scope, setup.remote_root), setup.allow)
        try:
            if setup.remote:
                runner.check_remote()
            yield runner
        finally:
            runner.close()


@contextmanager
def reported(what: str, as_written: Callable[[str], str] = str) -> Iterator[None]:
    try:
        yield
    except PySparkException as error:
        reason = redacted(as_written(errors.reason(error)))
        raise Problem(codes.FAILED(None, what=what, reason=reason, advice="")) from None
