"""What lineage is asked, and what it answers."""

from __future__ import annotations

from typing import Any, Literal

from lhp.model import Record


class Reference(Record, frozen=True):
    name: str
    """As written, with backticks where a part has them."""
    line: int
    streaming: bool = False
    written: bool = False
    module: str = ""
    """The imported module that holds the line, if it is not the text itself."""


class Doubt(Record, frozen=True):
    """Why the references may be incomplete."""

    kind: Literal["runtime", "syntax"]
    expression: str
    line: int
    module: str = ""


class Lineage(Record, frozen=True):
    references: tuple[Reference, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    streams: bool = False
    """Whether SQL reads any stream, be it a table or a function such as `read_files`."""


class Entry(Record, frozen=True):
    """The function or class through which generated code enters a module."""

    name: str
    args: tuple[Any, ...] = ()
    """`SPARK`, `UNKNOWN` or plain data, for each positional argument."""
    kwargs: dict[str, Any] = {}


SPARK = object()
UNKNOWN = object()


class Renamed(Record, frozen=True):
    """Python code after its references were given new names."""

    text: str
    modules: dict[str, str]
    missed: tuple[Reference, ...]
    """Those that should have a new name and still have the old one."""
    doubts: tuple[Doubt, ...]
    """Behind each may be a table, read or written, that keeps its name."""
