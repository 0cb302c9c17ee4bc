"""Keeps what each file compiled to, with the fingerprints of all that it read.

The cache holds code that will be deployed, so one from elsewhere must not be believed. Its checksum
is keyed on the inode and change time of a stamp file, which no clone or archive can reproduce.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import msgspec

import lhp
from lhp.compile.result import Options, Unit
from lhp.emit.writer import state_folder
from lhp.expand.library import Library
from lhp.kinds.build import Context, Queries
from lhp.model import Record
from lhp.project.schemas import shipped

_LIBRARIES = ("sqlglot", "jinja2", "black", "yaml")
# More edited files than this are better spread over the workers.
_FEW = 20


class Compiled(NamedTuple):
    unit: Unit
    seen: set[str]
    """The paths that it depends on."""
    queries: Queries


class Entry(Record, frozen=True):
    inputs: dict[str, bytes]
    unit: Unit
    queries: msgspec.Raw
    """Decoded only if the unit is stale."""


_encode = msgspec.msgpack.Encoder(enc_hook=str).encode
_encode_key = msgspec.msgpack.Encoder(order="deterministic").encode
_decode_entry = msgspec.msgpack.Decoder(Entry).decode
_decode_queries = msgspec.msgpack.Decoder(Queries).decode
_decode_file = msgspec.msgpack.Decoder(dict[str, msgspec.Raw]).decode


class Cache:
    def __init__(self, context: Context, library: Library, options: Options) -> None:
        project = context.project
        self._files, self._enabled = project.files, options.cache
        self._entries: dict[str, msgspec.Raw] = {}
        self._queries, self._changed = context.queries, False
        if self._enabled:
            flags = (
                options.env or options.job,  # a job for no environment needs the variants
                options.include_tests,
                options.code,
                options.format,
                context.details,
                bool(context.sandbox),
            )
            self._folder = options.cache_folder or project.files.root / ".lhp" / "cache"
            self._path = self._folder / f"{sha256(repr(flags).encode()).hexdigest()[:16]}.units"
            shared = [project.origin.file, *project.environments.values(), *project.blueprint_files]
            shared += [*library.template_files.values(), *library.preset_files]
            inputs = {path: self._files.digest(path) for path in shared}
            self._key = _encode_key([flags, inputs, _own_fingerprint(), context.sandbox])

    def _checksum(self, payload: bytes | memoryview) -> bytes:
        stamp = (self._folder / "stamp").stat()
        checksum = sha256(
            sha256(f"{stamp.st_ino} {stamp.st_ctime_ns}".encode() + self._key).digest()
        )
        checksum.update(payload)
        return checksum.digest()

    @cached_property
    def _kept(self) -> dict[str, msgspec.Raw]:
        with suppress(OSError):
            if self._enabled:
                data = memoryview(self._path.read_bytes())
                if data[:32] == self._checksum(data[32:]):
                    return _decode_file(data[32:])
        return {}

    def just_edited(self, paths: list[str]) -> list[str]:
        """Some of the stale files, which their times give away quickly."""
        with suppress(OSError):
            if self._kept:
                since, root = self._path.stat().st_mtime, f"{self._files.root}/"
                newer = [path for path in paths if os.stat(root + path).st_mtime >= since]
                return sorted(set(newer[:_FEW]) - self.fresh(newer[:_FEW]).keys())
        return []

    def fresh(self, paths: list[str]) -> dict[str, Unit]:
        """The kept units whose inputs have not changed. The others' queries go to the context."""
        kept = self._kept
        units = {}
        digest = self._files.digest
        for path in paths:
            if path in kept:
                entry = _decode_entry(kept[path])
                if all(digest(name, bool(value)) == value for name, value in entry.inputs.items()):
                    units[path], self._entries[path] = entry.unit, kept[path]
                else:
                    self._queries |= _decode_queries(entry.queries)
        return units

    def entry_for(self, compiled: Compiled) -> bytes:
        """This runs in the workers."""
        unit, seen, queries = compiled if self._enabled else (compiled.unit, (), {})
        inputs = {name: self._files.digest(name) for name in seen}
        return _encode(Entry(inputs, unit, msgspec.Raw(_encode(queries))))

    def keep(self, entry: bytes) -> Unit:
        unit = _decode_entry(entry).unit
        self._entries[unit.file], self._changed = msgspec.Raw(entry), True
        return unit

    def save(self) -> None:
        if not (self._enabled and self._changed):
            return
        with suppress(OSError):  # a project may be read-only
            if not self._folder.exists():
                (state_folder(self._files.root) / "cache").mkdir(exist_ok=True)
            if not (self._folder / "stamp").exists():
                (self._folder / "stamp").touch()
            payload = _encode(self._entries)
            temporary = self._path.with_suffix(f".{os.getpid()}")
            with open(temporary, "xb") as file:
                file.writelines((self._checksum(payload), payload))
            temporary.replace(self._path)


def _own_fingerprint() -> list[object]:
    """Changes with lhp's own files, with Python, and with the libraries that shape the output."""
    from importlib.util import find_spec

    folders = {os.path.dirname(lhp.__file__), shipped("schemas"), shipped("templates")}
    files = [
        os.path.join(folder, name)
        for top in sorted(folders)
        for folder, _, names in os.walk(top)
        if not folder.endswith("__pycache__")
        for name in sorted(names)
    ]
    files += [spec.origin for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin]
    return [lhp.__version__, sys.version, [(path, os.stat(path).st_mtime_ns) for path in files]]
