"""What has been found so far in one text, in the order in which the text runs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from lhp import names
from lhp.lineage.findings import Doubt, Lineage, Reference

Span = tuple[int, int]
Part = tuple[str, Span]

MAX_LENGTH = 2_000_000
TOO_LONG = f"it has over {MAX_LENGTH:,} characters"

HOLE = "${?"
"""Opens the place of a value that is known only at run time. It reads like any other token."""
FRAME = "lhp_frame"
"""Stands where SQL needs a relation and has rows that come from no table."""

_FILE_FORMATS = frozenset(
    ("delta", "parquet", "csv", "json", "orc", "avro", "text", "binaryfile", "xml", "iceberg")
)
_PATH = re.compile(r"[/.]|^[${]")
_OPEN_VALUE = re.compile(r"\$\{\?|(?<!\$)\{|\$\w")


def hole(expression: str) -> str:
    return HOLE + re.sub(r"[{}`'\"\\\s]+", " ", expression) + "}"


def is_open(name: str) -> bool:
    """Whether part of a name is a hole, a `{field}` or a `$widget`."""
    return ("{" in name or "$" in name) and _OPEN_VALUE.search(name) is not None


def excerpt(text: str) -> str:
    text = " ".join(text[:400].split())
    return text if len(text) <= 120 else text[:117] + "..."


class Use(Struct):
    """A table's name at one place in SQL, or in a string that holds just the name."""

    name: str
    span: Span
    leaf: Span
    """The last part of the name. Empty if the text does not spell it out."""
    streaming: bool = False
    written: bool = False
    qualifiers: list[tuple[Span, Span]] = []
    """The span and the leaf of the name wherever it stands before a column."""


def use_of(parts: Sequence[Part]) -> Use | None:
    """None for a path, such as delta.`/mnt/orders`."""
    texts = [text for text, _ in parts]
    if len(texts) == 2 and texts[0].lower() in _FILE_FORMATS and _PATH.search(texts[1]):
        return None
    leaf = parts[-1][1]
    return Use(name_of(texts), (parts[0][1][0], leaf[1]), leaf)


def name_of(parts: Iterable[str]) -> str:
    return ".".join(part if is_open(part) else names.quote(part) for part in parts)


class Ledger:
    def __init__(self) -> None:
        self.references: dict[Reference, None] = {}
        self.doubts: dict[Doubt, None] = {}
        self.streams = False
        self.views: set[str] = set()
        """These hide a table from the moment that they are created."""
        self.declared: set[str] = set()
        """Views that hide a table throughout the text."""
        self._catalog = self._schema = ""

    def use_catalog(self, name: str) -> None:
        self._catalog, self._schema = "" if is_open(name) else name, ""

    def use_schema(self, name: str) -> None:
        *catalog, schema = names.split(name)
        if catalog:
            self.use_catalog(name_of(catalog))
        self._schema = name_of([schema])

    def _completed(self, name: str) -> str:
        """A short name within the catalog and schema that `USE` has chosen."""
        missing = 3 - len(names.split(name))
        if missing < 1 or name.lower().startswith("live.") or (missing == 2 and not self._schema):
            return name
        return ".".join((*filter(None, (self._catalog, self._schema)[:missing]), name))

    def add_view(self, name: str, *, is_global: bool = False, declared: bool = False) -> None:
        name = names.canonical(f"global_temp.{name}" if is_global else name)
        (self.declared if declared else self.views).add(name)

    def is_view(self, name: str) -> bool:
        return bool(self.views) and names.canonical(name) in self.views

    def add(self, reference: Reference, expression: str) -> bool:
        """Notes a reference, or a doubt about `expression`. Tells whether it names a table."""
        if reference.name == FRAME or self.is_view(reference.name):
            return False
        found = [reference]
        # The short name counts too: it may be a view of the pipeline, or `USE` may not have run.
        if (self._catalog or self._schema) and names.canonical(reference.name) not in self.declared:
            found.append(replace(reference, name=self._completed(reference.name)))
        if is_open(found[-1].name):
            self.doubt(Doubt("runtime", expression, reference.line, reference.module))
            return False
        self.references.update(dict.fromkeys(found))
        return True

    def doubt(self, doubt: Doubt) -> None:
        self.doubts[doubt] = None

    def lineage(self) -> Lineage:
        references = tuple(self.references)
        if self.declared:
            hidden = self.declared
            references = tuple(r for r in references if names.canonical(r.name) not in hidden)
        return Lineage(references, tuple(self.doubts), self.streams)
