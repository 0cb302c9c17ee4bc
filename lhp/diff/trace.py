"""What a view or flow means: all that decides whether a stream can go on from its checkpoint."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha1
from typing import NamedTuple

from lhp.diff.effects import Effect

REST = "*"
"""The key of the columns that the project does not name. `*x` notes a rule for one of those."""
POSITION = " position"
"""Ends the key of a rule that fixes a column's place, as in a CSV file."""


def digest(*parts: object) -> str:
    return sha1(ascii(_sorted(parts)).encode()).hexdigest()[:20]


def _sorted(value: object) -> object:
    if isinstance(value, dict):
        return sorted((ascii(key), _sorted(item)) for key, item in value.items())
    if isinstance(value, (list, tuple)):
        return [item if type(item) is str else _sorted(item) for item in value]
    return value


class Column(NamedTuple):
    value: str
    """Equal for equal expressions."""
    type: str
    """Equal only for expressions of one type. A declared type is in capitals, such as `INT`."""


DROPPED = Column("dropped", "dropped")


@dataclass(frozen=True, order=True)
class Source:
    label: str = field(compare=False)
    identity: str
    streaming: bool


class Detail(NamedTuple):
    """A setting or piece of code on the way, with what a change to it does to a stream."""

    label: str
    effect: Effect
    value: str
    key: str = ""
    """The key in the YAML that sets it."""
    if_removed: Effect | None = None
    """Where to take it away has another effect than to set it."""


@dataclass(frozen=True)
class Trace:
    """The names of views are no part of it, since the platform inlines them."""

    logic: str
    columns: Mapping[str, Column] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    """In the order of the query, by which a checkpoint knows them."""
    state: tuple[str, ...] = ()
    """The aggregations, joins and other steps of a stream that keep state."""
    details: frozenset[Detail] = frozenset()
    keys: tuple[str, ...] = ()
    """The columns by which a CDC flow matches and orders its rows."""

    @property
    def streams(self) -> tuple[Source, ...]:
        return tuple(source for source in self.sources if source.streaming)

    def column(self, name: str) -> Column | None:
        if name in self.columns or REST not in self.columns:
            return self.columns.get(name)
        rest = self.columns[REST]
        return Column(digest(rest.value, name), digest(rest.type, name))


Reader = Callable[[str, bool | None], Trace]
"""Gives the trace of a view or table, read as a stream or not."""


def leaf(label: str, identity: object, streaming: bool) -> Trace:
    key = digest(identity)
    source = Source(label, key, streaming)
    return Trace(digest(key, streaming), {REST: Column(key, key)}, (source,))


def _sources(inputs: Iterable[Trace]) -> tuple[Source, ...]:
    """A batch source counts once, or each CTE that reads the one before twice would double them."""
    every = enumerate(source for trace in inputs for source in trace.sources)
    return tuple({n if source.streaming else source: source for n, source in every}.values())


def combined(
    inputs: Iterable[Trace],
    logic: object,
    columns: Mapping[str, Column],
    state: object = None,
    details: Iterable[Detail] = (),
) -> Trace:
    """The trace of one step. Its `state` counts only if a stream runs through it."""
    inputs = list(inputs)
    keeps_state = state and any(trace.streams for trace in inputs)
    return Trace(
        digest(logic, [trace.logic for trace in inputs]),
        columns,
        _sources(inputs),
        (*(s for trace in inputs for s in trace.state), *([digest(state)] if keeps_state else ())),
        frozenset(details).union(*(trace.details for trace in inputs)),
    )
