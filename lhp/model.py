"""The records that pass from stage to stage."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

KeyPath = tuple[str | int, ...]
Severity = Literal["error", "warning"]
OutputKind = Literal["view", "temp_table", "streaming_table", "materialized_view", "sink"]


class Record(Struct, frozen=True, array_like=True):
    """Immutable, and cheap to send between processes or keep in the cache."""


class Origin(Record, frozen=True, gc=False):
    """Where something was written. Line and column are looked up only for a report."""

    file: str
    document: int = 0
    path: KeyPath = ()
    line: int = 0
    """Counted from 1 within the text at `path`, or within the file if there is no path."""
    via: Origin | None = None
    """The place that pulled this one in, such as the use of a template."""

    def at(self, *path: str | int, line: int = 0) -> Origin:
        return Origin(self.file, self.document, self.path + path, line, self.via)


class Note(Record, frozen=True):
    label: str
    origin: Origin


class Diagnostic(Record, frozen=True):
    code: str
    severity: Severity
    message: str
    hint: str
    origin: Origin | None
    notes: tuple[Note, ...] = ()


class Read(Record, frozen=True, gc=False):
    """A name that an action consumes."""

    name: str
    role: Literal["source", "table", "code", "declared"]
    """A `source` without dots must be a view of the pipeline; the others may be any table."""
    streaming: bool | None
    """None where the action only waits for the name, or where we cannot tell."""
    key: KeyPath
    file: str = ""
    line: int = 0


class Output(Record, frozen=True, gc=False):
    """What an action produces."""

    kind: OutputKind
    name: str
    table: str = ""
    """The table that other actions can read, if any. For a sink it differs from `name`."""
    creates: bool = True
    private: bool = False
    mode: str = ""
    shape: str = ""
    """Settings on which all writers of one table must agree."""


class Action(Record, frozen=True, gc=False):
    pipeline: str
    flowgroup: str
    name: str
    kind: str
    """Family and type, such as `load/delta`. It names the schema fragment and the template."""
    origin: Origin
    output: Output | None
    reads: tuple[Read, ...] = ()
    flows: tuple[str, ...] = ()
    streaming: bool | None = None
    """Whether the result is a stream; None where only running the code would tell."""
    skips_changes: bool = False
    """Whether its stream survives updates and deletes in the table that it reads."""
    doubts: tuple[Diagnostic, ...] = ()
    """Reasons why `reads` may be incomplete."""
    side_tables: tuple[str, ...] = ()
    """Tables that its code writes besides the output."""
    extras: dict[str, Any] = {}
    """What files that span a whole pipeline need to know, such as tags."""
    spec: dict[str, Any] = {}
    """The expanded settings, with files read in. Filled only under `Options.details`."""

    @property
    def is_test(self) -> bool:
        return self.kind.startswith("test/")

    def origin_of(self, read: Read) -> Origin:
        if read.file:
            return Origin(read.file, line=read.line, via=self.origin.at(*read.key))
        return self.origin.at(*read.key, line=read.line)


class Module(Record, frozen=True):
    """A user's Python file, as it is copied next to the generated code."""

    path: str
    text: str
    origin: Origin


class Flowgroup(Record, frozen=True):
    pipeline: str
    name: str
    origin: Origin
    actions: tuple[Action, ...]
    job: str = ""
    blueprint: str = ""
    code: str = ""
    modules: tuple[Module, ...] = ()


class Secret(Record, frozen=True):
    scope: str
    key: str
    in_sql_string: bool = False


class SecretText(str):
    """Text with secrets in it. As a string it shows their references, never their values."""

    parts: tuple[str | Secret, ...]

    def __new__(cls, parts: tuple[str | Secret, ...]) -> SecretText:
        shown = (p if isinstance(p, str) else f"${{secret:{p.scope}/{p.key}}}" for p in parts)
        text = super().__new__(cls, "".join(shown))
        text.parts = parts
        return text

    def rewritten(self, text: str) -> SecretText:
        """The same secrets, in the same order, within other text."""
        parts: list[str | Secret] = []
        for secret in (part for part in self.parts if isinstance(part, Secret)):
            before, _, text = text.partition(SecretText((secret,)))
            parts += before, secret
        return SecretText(tuple(part for part in (*parts, text) if part))


class Code(Record, frozen=True):
    """A Python expression of our own, emitted as it is."""

    text: str


class Call(Record, frozen=True):
    """A Python call whose arguments are values to be emitted as literals."""

    function: str
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = {}
