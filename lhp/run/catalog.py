"""Which local table a name stands for: one that a run wrote, or one from a seed file."""

from __future__ import annotations

import posixpath
import threading
import uuid
from collections.abc import Collection
from functools import cached_property

from lhp import names
from lhp.codes import run as codes
from lhp.diagnostics import Problem, nearest
from lhp.kinds.columns import sql_string
from lhp.model import Origin
from lhp.project.files import Files
from lhp.run import delta, rows
from lhp.run.session import Session
from lhp.run.store import Entry, Store, digest

_SEEDS = (".csv", ".json", ".jsonl", ".parquet")


class Catalog:
    """Shared by all the tasks of a run."""

    def __init__(
        self, store: Store, files: Files, produced: Collection[str] = (), is_local: bool = True
    ) -> None:
        self.store, self._files, self._produced = store, files, produced
        self._stored = {entry.name for entry in store.entries() if entry.kind != "sink"}
        self._lock = threading.RLock()
        self._fresh: set[str] = set()
        """The seeds that were compared with their files."""
        self._prefix = "" if is_local else uuid.uuid4().hex
        self.databases: dict[str, str] = {}
        """The table that each of our databases in Spark's catalog stands for."""
        self.borrowed: set[str] = set()
        """Those that are to be dropped from a remote server afterwards."""
        self._registered: set[str] = set()
        self._named: list[Entry] = []
        """The tables that were first heard of as the target of a write."""

    @cached_property
    def seeds(self) -> dict[str, str]:
        """The file of each seed, by its table's name."""
        seeds: dict[str, str] = {}
        for path in self._files.walk("seeds", _SEEDS):
            name = names.canonical(posixpath.splitext(posixpath.basename(path))[0])
            if seeds.setdefault(name, path) != path:
                problem, advice = f"for {name} is also in {seeds[name]}", "Keep one of the files."
                raise Problem(codes.BAD_SEED(Origin(path), problem=problem, advice=advice))
        return seeds

    def resolve(self, name: str) -> str:
        """The fullest name that is known for a canonical one."""
        for known in (self._produced, self.seeds, self._stored):
            if name in known:
                return name
            if len(fits := names.fitting(name, known)) > 1:
                raise Problem(codes.AMBIGUOUS_TABLE(None, name=name, tables=", ".join(fits)))
            if fits:
                return fits[0]
        return name

    def produces(self, name: str) -> bool:
        return self.resolve(name) in self._produced

    def find(self, spark: Session, name: str) -> Entry | None:
        """A seed stands in for a table until the project itself has written that."""
        name = self.resolve(name)
        with self._lock:
            entry = self.store.get(name)
            seed = next(iter(names.fitting(name, self.seeds)), None)
            if entry and seed and not self.has_files(spark, entry):
                entry = None
            if seed and name not in self._fresh and (not entry or entry.kind == "seed"):
                entry = self._seeded(spark, name, self.seeds[seed], entry)
                self._fresh.add(name)
            return entry

    def has_files(self, spark: Session, entry: Entry) -> bool:
        """Users' code may only have named a table so far."""
        return entry.kind != "external" or spark.delta(self.store.location(entry)) is not None

    def for_writing(self, spark: Session, name: str) -> Entry:
        """A table that no flow manages, such as that of a sink. It may have no files yet."""
        with self._lock:
            if not (entry := self.find(spark, name)):
                self.add(entry := Entry(self.resolve(name), "external"))
                self._named.append(entry)
            return entry

    def forget_unwritten(self, spark: Session) -> None:
        """The name in a statement that failed would hide a table whose name ends like it."""
        for entry in self._named:
            if not self.has_files(spark, entry):
                self.store.forget(entry)

    def tables(self, spark: Session) -> dict[str, str]:
        """The kind of each table that a query can read."""
        entries = (entry for entry in self.store.entries() if entry.kind != "sink")
        written = {entry.name: entry.kind for entry in entries if self.has_files(spark, entry)}
        return dict.fromkeys(self.seeds, "seed") | written

    def add(self, entry: Entry) -> None:
        with self._lock:
            self.store.save(entry)
            self._stored.update([] if entry.kind == "sink" else [entry.name])

    def in_spark(self, spark: Session, entry: Entry) -> str:
        """Each table has a database of its own, so that the last part of its name is kept."""
        location = self.store.location(entry)
        # Users' code may create a table in its database's folder, which a drop would delete.
        is_home = entry.kind == "external"
        database = (
            f"lhp_own_{digest(location)}" if is_home else f"lhp_{digest(location + self._prefix)}"
        )
        name = f"{database}.{names.quote(entry.leaf)}"
        with self._lock:
            self.databases[database] = entry.name
            if self._prefix and not is_home:
                self.borrowed.add(database)
            if database not in self._registered:
                folder = sql_string(self.store.location(entry, "t" if is_home else database))
                spark.plain_sql(f"CREATE DATABASE IF NOT EXISTS {database} LOCATION {folder}")
                # Where there are no files yet, Delta would make a table without columns.
                if self.has_files(spark, entry):
                    table = f"{name} USING DELTA LOCATION {sql_string(location)}"
                    spark.plain_sql(f"CREATE TABLE IF NOT EXISTS {table}")
                    self._registered.update([] if is_home else [database])  # users may drop theirs
        return name

    def missing(self, name: str) -> Problem:
        name = self.resolve(name)
        if self.produces(name):
            advice = "Run it first: select it too, such as with --with-ancestors."
        else:
            advice = f"Put its rows in seeds/{name}.csv, or in a .json or .parquet file."
            advice = advice if self._produced else f"`lhp run` has not written it. {advice}"
            if match := nearest(name, {*self._produced, *self.seeds, *self._stored}, 0.85):
                advice = f"Did you mean {match}? {advice}"
        return Problem(codes.NO_TABLE(None, name=name, advice=advice))

    def _seeded(self, spark: Session, name: str, path: str, entry: Entry | None) -> Entry:
        types = f"{posixpath.splitext(path)[0]}.ddl"
        ddl = self._files.text(types) if self._files.exists(types) else ""
        state = digest((self._files.root / path).read_bytes() + ddl.encode())
        if not entry or entry.seed != state:
            entry = Entry(name, "seed", seed=state)
            df = rows.from_file(spark, self._files, path, rows.types_of(spark, ddl, Origin(types)))
            delta.write(df, self.store.location(entry), delta.names_of(df))
            self.add(entry)
        return entry
