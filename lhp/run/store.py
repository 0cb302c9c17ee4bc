"""What runs leave under `.lhp/run/`: each table's files, and a small record that points at them.

A table that is built anew gets a new folder, and its record is replaced only once that is complete.
So a failed or killed refresh leaves the earlier rows in place.
"""

from __future__ import annotations

import hashlib
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct, field

from lhp.codes import run as codes
from lhp.diagnostics import Problem

FORMAT = 1
FOLDER = ""
"""Among an entry's sources, the project's folder: a checkpoint knows files by their full paths."""


class Load(Struct):
    """What Auto Loader has learnt about the files of one path."""

    listing: str = ""
    """A digest of the names of the files that it learnt from."""
    columns: dict[str, Any] = {}
    """Each column of the files, with its type as JSON."""
    first_columns: list[str] = []
    headers: list[tuple[list[str], list[str]]] = []
    """Each header that CSV files have, with those files."""
    first_files: dict[str, int] | None = None
    """Files with their times, kept only for options that need them."""


class Entry(Struct):
    """A table or a sink."""

    name: str
    kind: str
    """Rows of one kind cannot be carried over to another."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    format: int = FORMAT
    seed: str = ""
    """The digest of the file that it was loaded from."""
    sources: dict[str, str] = {}
    """The id of each table that its checkpoints follow."""
    loads: dict[str, Load] = {}
    done: list[str] = []
    """The flows that run once, and have."""
    pending: bool = False
    """Whether changes may be logged that the table does not show yet."""
    snapshot: tuple[str, str] | None = None
    """The type and the text of the last snapshot's version."""
    batches: dict[str, tuple[int, bool]] = {}
    """For each flow into a handler: the batch's number, and whether its rows are complete."""

    @property
    def leaf(self) -> str:
        """Spark's own catalog takes only such names."""
        return re.sub(r"\W", "_", self.name.rpartition(".")[2], flags=re.ASCII)[-100:]


class Store:
    def __init__(self, root: Path, scope: str, remote_root: str | None = None) -> None:
        """`remote_root` is the project's folder as a server elsewhere sees it."""
        self.root, self.base = root, (remote_root or root.as_posix()).rstrip("/")
        self._place = f".lhp/run/{scope}" + (f"-{digest(self.base)}" if remote_root else "")
        self.folder = root / self._place
        self.sessions = self.folder / "sessions"
        """Holds a file for each open Spark session, whose work outlives a killed client."""

    def aside(self, name: str) -> Store:
        """An empty store, for the tables of a unit test."""
        base = None if self.base == self.root.as_posix() else self.base
        return Store(self.root, f".tests/{name}", base)

    def location(self, entry: Entry, *parts: str) -> str:
        """Where Spark finds an entry's files. Without `parts`, its table."""
        return "/".join((self.base, self._place, "data", entry.id, *(parts or ("t", entry.leaf))))

    def get(self, name: str) -> Entry | None:
        file = self._file(name)
        return self._read(file) if file.exists() else None

    def entries(self) -> list[Entry]:
        return [self._read(file) for file in sorted(self.folder.glob("tables/*.json"))]

    def save(self, entry: Entry) -> None:
        file = self._file(entry.name)
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{entry.id}")
        draft.write_bytes(msgspec.json.encode(entry))
        draft.replace(file)

    def forget(self, entry: Entry) -> None:
        self._file(entry.name).unlink(missing_ok=True)

    def remove(self, entry: Entry, *parts: str) -> None:
        shutil.rmtree(self.folder.joinpath("data", entry.id, *parts), ignore_errors=True)

    def sweep(self) -> None:
        """Removes the files of tables that were replaced, or never completed."""
        wanted = {entry.id for entry in self.entries()}
        for folder in self.folder.glob("data/*"):
            if folder.name not in wanted:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.sessions.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "run.lock", blocking=False).acquire()
        except Timeout:
            raise Problem(codes.BUSY(None)) from None
        with lock:
            yield

    def _file(self, name: str) -> Path:
        return self.folder / "tables" / f"{digest(name)}.json"

    def _read(self, file: Path) -> Entry:
        try:
            entry = msgspec.json.decode(file.read_bytes(), type=Entry)
        except msgspec.DecodeError as error:
            raise Problem(codes.BAD_STORE(None, file=file, reason=error)) from None
        if entry.format > FORMAT:
            raise Problem(codes.BAD_STORE(None, file=file, reason="a later lhp wrote it"))
        return entry


def digest(data: str | bytes) -> str:
    data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    return hashlib.sha256(data).hexdigest()[:16]
