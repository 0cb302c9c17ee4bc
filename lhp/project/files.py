"""The one way to a project's files. It notes what was read, so that results can be cached."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha1
from pathlib import Path
from typing import Any

from lhp.codes import files as codes
from lhp.diagnostics import Problem, suggest
from lhp.model import Origin
from lhp.project import yaml_reader

MAX_FILE_BYTES = 16_000_000
YAML_SUFFIXES = (".yaml", ".yml")

ReadAhead = tuple[dict[str, bytes], dict[str, list[Any]]]
"""The content and the documents of some files."""

_parse_shared = lru_cache(maxsize=1024)(yaml_reader.parse)


class Files:
    """Paths are relative to the project's root, with forward slashes."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.seen: set[str] = set()
        """Every path whose content or absence was asked for. A folder ends in a slash."""
        self._prefix = os.path.join(root, "")
        self._contents: dict[str, bytes] = {}
        self._texts: dict[str, str] = {}
        self._digests: dict[str, bytes] = {}
        self._parsed: dict[str, list[Any]] = {}

    def _full(self, path: str) -> str:
        return path if os.path.isabs(path) else self._prefix + path

    def exists(self, path: str) -> bool:
        self.seen.add(path)
        return path in self._contents or os.path.isfile(self._full(path))

    def text(self, path: str, used_at: Origin | None = None) -> str:
        self.seen.add(path)
        if path not in self._texts:
            self._texts[path] = self._read(path, used_at)
        return self._texts[path]

    def _content(self, path: str) -> bytes | None:
        """Read once, so that a text and its fingerprint agree. None if it is too large."""
        if path not in self._contents:
            with open(self._full(path), "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                    return None
                self._contents[path] = file.readall()
        return self._contents[path]

    def _read(self, path: str, used_at: Origin | None) -> str:
        here = Origin(path, line=1, via=used_at)
        try:
            if (content := self._content(path)) is None:
                limit = f"{MAX_FILE_BYTES // 1_000_000} MB"
                raise Problem(codes.PAST_LIMIT(here, what="this file's size", limit=limit))
            return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            here = here.at(line=error.object[: error.start].count(b"\n") + 1)
            raise Problem(codes.NOT_UTF8(here, path=path)) from None
        except (FileNotFoundError, NotADirectoryError, ValueError):
            folder = os.path.dirname(path)
            nearby = self.walk(folder) if folder and "\0" not in folder else []
            raise Problem(
                codes.NOT_FOUND(used_at, path=path, suggestion=suggest(path, nearby))
            ) from None
        except OSError as error:
            raise Problem(codes.UNREADABLE(used_at, path=path, reason=error.strerror)) from None

    def documents(self, path: str, used_at: Origin | None = None) -> list[Any]:
        self.seen.add(path)
        return self._parsed.pop(path, None) or yaml_reader.parse(self.text(path, used_at), path)

    def read_ahead(self, paths: Iterable[str]) -> ReadAhead:
        """For another process to `take`. It meets the problems again, and reports them."""
        parsed = {}
        for path in paths:
            with suppress(Problem):
                parsed[path] = self.documents(path)
        return {path: self._contents[path] for path in parsed}, parsed

    def take(self, ahead: ReadAhead) -> None:
        self._contents |= ahead[0]
        self._parsed |= ahead[1]

    def document(self, path: str, used_at: Origin | None = None) -> tuple[Any, Origin]:
        """The only document of a file that many may share, so callers must not change it."""
        documents = _parse_shared(self.text(path, used_at), path)
        filled = [index for index, document in enumerate(documents) if document is not None]
        if len(filled) > 1:
            raise Problem(codes.ONE_DOCUMENT(Origin(path, filled[1], via=used_at)))
        index = filled[0] if filled else 0
        return documents[index] if filled else {}, Origin(path, index, via=used_at)

    def find_yaml(self, stem: str) -> str | None:
        """The file `stem.yaml`, however its extension is spelt."""
        paths = (stem + suffix for suffix in (*YAML_SUFFIXES, ".YAML", ".YML"))
        return next(filter(self.exists, paths), None)

    def walk(self, folder: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
        """The files under a folder, sorted, without hidden ones."""
        self.seen.add(folder + "/")
        return sorted(p for p in self._walk(folder, ()) if p.lower().endswith(suffixes))

    def _walk(self, folder: str, links: tuple[str, ...]) -> Iterator[str]:
        try:
            entries = list(os.scandir(self._full(folder)))
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise Problem(codes.UNREADABLE(None, path=folder, reason=error.strerror)) from None
        for entry in entries:
            if entry.name.startswith(".") or entry.name == "__pycache__":
                continue
            path = f"{folder}/{entry.name}" if folder else entry.name
            if not entry.is_dir():
                yield path
            elif not entry.is_symlink():
                yield from self._walk(path, links)
            elif (target := os.path.realpath(entry.path)) not in links:
                yield from self._walk(path, (*links, target))

    def digest(self, path: str, was_there: bool = False) -> bytes:
        """A fingerprint of a path in `seen`, as this run saw it. Empty if there is no such file."""
        if path not in self._digests:
            if not (was_there or path.endswith("/") or self.exists(path)):
                return b""
            content: bytes | None
            try:
                if path.endswith("/"):
                    content = "\n".join(self.walk(path[:-1])).encode(errors="replace")
                else:
                    content = self._content(path)
                self._digests[path] = b"large" if content is None else sha1(content).digest()
            except (OSError, ValueError, Problem) as error:
                self._digests[path] = type(error).__name__.encode()
        return self._digests[path]
