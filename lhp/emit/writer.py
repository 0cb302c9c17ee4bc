"""The only code that changes a project's files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from lhp.codes import files as codes
from lhp.diagnostics import Problem
from lhp.emit import markers
from lhp.model import Record

_TEMPORARY = ".lhp-tmp"


class Sweep(Record, frozen=True):
    """A place in which a generated file that the plan lacks is stale."""

    folder: str
    pattern: str
    """A regular expression for paths within the folder."""
    env: str | None = None
    """Files that were generated for another environment stay."""
    depth: int = 99


class Plan(Struct):
    """Paths are relative to the project's root, or absolute. Files are written in this order."""

    files: dict[str, str | bytes] = {}
    sweeps: list[Sweep] = []


class Changes(Struct):
    added: list[str] = []
    changed: list[str] = []
    removed: list[str] = []
    unchanged: int = 0

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _full(root: Path, path: str) -> str:
    return path if os.path.isabs(path) else f"{root}/{path}"


def compare(root: Path, plan: Plan) -> Changes:
    """What `write` would do. Raises `Problem` if that would replace a file that a person wrote."""
    changes, refusals = Changes(), []
    for path, content in plan.files.items():
        new = as_bytes(content)
        try:
            with open(_full(root, path), "rb", buffering=0) as file:
                old = file.read(len(new) + markers.HEAD_BYTES)
        except FileNotFoundError:
            changes.added.append(path)
            continue
        except OSError as error:
            raise Problem(codes.UNWRITABLE(None, path=path, reason=error.strerror)) from None
        if old == new:
            changes.unchanged += 1
        elif markers.is_generated(path, old[: markers.HEAD_BYTES]):
            changes.changed.append(path)
        else:
            refusals.append(codes.HAND_WRITTEN(None, path=path))
    if refusals:
        raise Problem(*refusals)
    changes.removed = sorted({path for sweep in plan.sweeps for path in _stale(root, plan, sweep)})
    return changes


def _stale(root: Path, plan: Plan, sweep: Sweep) -> Iterator[str]:
    matches = re.compile(sweep.pattern).fullmatch
    prefix = "" if sweep.folder == "." else f"{sweep.folder}/"
    folded: dict[str, str] = {}
    for inner in _files_in(os.path.join(root, sweep.folder), sweep.depth):
        path = prefix + inner
        if path in plan.files or not matches(inner.removesuffix(_TEMPORARY)):
            continue
        folded = folded or {wanted.casefold(): wanted for wanted in plan.files}
        with suppress(OSError), open(root / path, "rb") as file:
            # Where the disk ignores case, this may be a wanted file under its former name.
            twin = root / folded.get(path.casefold(), "")
            if not (twin.is_file() and twin.samefile(root / path)):
                head = file.read(markers.HEAD_BYTES)
                if path.endswith(_TEMPORARY) or markers.is_generated(path, head, sweep.env):
                    yield path


def _files_in(folder: str, depth: int) -> Iterator[str]:
    pending = [("", depth)]
    while pending:
        inner, depth = pending.pop()
        with suppress(OSError), os.scandir(os.path.join(folder, inner)) as entries:
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    yield inner + entry.name
                elif depth > 1 and entry.is_dir(follow_symlinks=False) and entry.name[0] != ".":
                    pending.append((f"{inner}{entry.name}/", depth - 1))


def write(root: Path, plan: Plan) -> Changes:
    """Stages every changed file before it replaces the first, and deletes only after the last."""
    from filelock import FileLock

    try:
        with FileLock(state_folder(root) / "write.lock"):
            changes = compare(root, plan)
            _remove(root, [path for path in changes.removed if path.endswith(_TEMPORARY)])
            changes.removed = [path for path in changes.removed if not path.endswith(_TEMPORARY)]
            pending = {*changes.added, *changes.changed}
            _replace({_full(root, p): c for p, c in plan.files.items() if p in pending})
            # Resources go first, so that none is left that points at deleted code.
            _remove(root, sorted(changes.removed, key=lambda path: not path.endswith(".yml")))
    except OSError as error:
        path = str(error.filename or "the output").removeprefix(f"{root}/").removesuffix(_TEMPORARY)
        raise Problem(codes.UNWRITABLE(None, path=path, reason=error.strerror)) from None
    return changes


def state_folder(root: Path) -> Path:
    """The folder for lhp's own working files, which git ignores."""
    folder = root / ".lhp"
    folder.mkdir(exist_ok=True)
    if not (ignore := folder / ".gitignore").exists():  # a sandbox's profile may come first
        ignore.write_text("*\n")
    return folder


def _create(path: str, data: bytes) -> None:
    """`open` makes twice the system calls, which counts for thousands of small files."""
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0), 0o666)
    try:
        while data:
            data = data[os.write(file, data) :]
    finally:
        os.close(file)


def _replace(files: dict[str, str | bytes]) -> None:
    try:
        for folder in set(map(os.path.dirname, files)):
            os.makedirs(folder, exist_ok=True)
        for path, content in files.items():
            _create(path + _TEMPORARY, as_bytes(content))
        for path in files:
            os.replace(path + _TEMPORARY, path)
    except BaseException:
        for path in files:
            with suppress(OSError):
                os.remove(path + _TEMPORARY)
        raise


def _remove(root: Path, paths: list[str]) -> None:
    for path in paths:
        (root / path).unlink()
    for folder in sorted({(root / path).parent for path in paths}, reverse=True):
        with suppress(OSError):  # it holds something else
            while folder != root and root in folder.parents:
                folder.rmdir()
                folder = folder.parent
