"""What a Python expression may be worth, as far as the text tells.

Numbers, booleans, None and strings stand for themselves. A string may have holes.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any, NamedTuple

from msgspec import Struct

from lhp.lineage.ledger import HOLE, hole
from lhp.model import Record

Value = Any

MAX_OPTIONS = 256
MAX_ITEMS = 2000
MAX_TEXT = 500_000


class Source(NamedTuple):
    """A stretch of a string literal."""

    node: ast.expr
    module: str
    literal: str
    """All of it, with the expressions of an f-string in their places."""
    start: int
    end: int


class Text(str):
    """A string that knows the literals from which it was made."""

    sources: tuple[Source, ...] = ()


def traced(text: str, sources: tuple[Source, ...]) -> Text:
    result = Text(text)
    result.sources = sources
    return result


def sources_of(text: str) -> tuple[Source, ...]:
    return text.sources if isinstance(text, Text) else ()


@dataclass(frozen=True, slots=True)
class Opaque:
    """Known only at run time. Two with one path are the same thing."""

    path: str = "value"
    role: str = ""
    """What it is to Spark, such as a session or a reader."""
    detail: Any = None
    owner: Opaque | None = field(default=None, compare=False, repr=False)
    """That of which this is an attribute."""


class Either(Record, frozen=True):
    options: tuple[Value, ...]


class Items(Struct, eq=False):
    """A list, a tuple or a set."""

    values: list[Value]
    exact: bool = True
    """If not, each of its items is one of `values`, in any order and number."""
    born: object = None
    """The branch in which it was made. A change within that branch is certain."""


class Pairs(Struct, eq=False):
    """A dict."""

    entries: dict[Value, Value]
    exact: bool = True
    """If not, any of its keys may be absent."""
    born: object = None
    open: bool = False
    """Whether it may have further keys."""


class Frame(Struct, eq=False):
    """The variables of a module, a class body or a call."""

    module: str
    parent: Frame | None = None
    variables: dict[str, Value] = {}
    function: Function | None = None
    outer: dict[str, Frame] = {}
    """Names declared `global` or `nonlocal`."""
    results: list[Value] = []
    yielded: Items | None = None
    loops: list[tuple[list[dict[str, Value]], list[dict[str, Value]]]] = []
    """For each open loop, the variables at each `break` and at each `continue`."""

    def lookup(self, name: str) -> Frame | None:
        frame: Frame | None = self
        while frame is not None and name not in frame.variables:
            frame = frame.parent
        return frame

    @property
    def top(self) -> Frame:
        return self if self.parent is None else self.parent.top


class Function(Struct, eq=False):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    frame: Frame
    defaults: dict[str, Value]
    kind: str = ""
    """`property`, `staticmethod` or `classmethod`."""
    owner: Class | None = None
    rounds: dict[str, Value] = {}
    """The variables in the round of the loop that defined it."""


class Class(Struct, eq=False):
    name: str
    bases: list[Class]
    attributes: dict[str, Value]
    fields: list[str]

    def lineage(self) -> list[Class]:
        return list(dict.fromkeys([self, *(c for base in self.bases for c in base.lineage())]))

    def members(self) -> dict[str, Value]:
        return {k: v for kind in reversed(self.lineage()) for k, v in kind.attributes.items()}


class Instance(Struct, eq=False):
    kind: Class
    attributes: dict[str, Value]
    born: object = None


class Partial(Struct, eq=False):
    """A callable with its first arguments, such as a bound method."""

    function: Value
    args: list[Value]
    kwargs: dict[str, Value] = {}


class Method(Struct, eq=False):
    """Of a string, a list or a dict."""

    receiver: Value
    name: str


class Later(Record, frozen=True):
    """A call by code that we do not see."""

    target: Value
    keeps_defaults: bool = False
    unless_called: bool = False
    """What the code calls itself is then known by those calls alone."""


class Super(Struct, eq=False):
    kind: Class
    receiver: Value


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def either(values: Iterable[Value]) -> Value:
    found = list(dict.fromkeys(option for value in values for option in options(value)))
    if len(found) == 1:
        return found[0]
    plain = [v for v in found if type(v) is Opaque and not v.role]
    if len(plain) > 1:
        # Nothing tells these apart, and each would double the spellings of a string.
        found = [v for v in found if not (type(v) is Opaque and not v.role)] + plain[:1]
    if len(found) > 32 and all(isinstance(v, str) and " " in v for v in found):
        found = _covering(found)
    if not found or len(found) > MAX_OPTIONS:
        return Opaque()
    return Either(tuple(found)) if len(found) > 1 else found[0]


def _covering(queries: list[str]) -> list[str]:
    """Optional clauses multiply the spellings of a query. A few of them hold all its word pairs."""
    seen: set[tuple[str, str]] = set()
    kept = []
    for query in queries:
        if fresh := set(pairwise(["", *query.split(), ""])) - seen:
            seen |= fresh
            kept.append(query)
    return kept


def spread(function: Callable[..., Value], *values: Value) -> Value:
    """The function's result for each combination of what the values may be."""
    choices = [options(value) for value in values]
    count = math.prod(map(len, choices))
    if count == 1:
        return function(*values)
    if count > MAX_OPTIONS:
        return Opaque()
    return either(function(*choice) for choice in product(*choices))


def is_plain(value: Value) -> bool:
    return value is None or isinstance(value, str | int | float)


def is_known(value: Value) -> bool:
    """Whether it is a plain value that can be compared. A `${token}` may be anything."""
    return is_plain(value) and not (isinstance(value, str) and "${" in value)


def has_hole(value: Value) -> bool:
    return isinstance(value, str) and HOLE in value


def as_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    return str(value) if is_plain(value) else hole(getattr(value, "path", "value"))


def concatenated(parts: Iterable[Value]) -> Value:
    def join(*choice: Value) -> Value:
        texts = [as_text(part) for part in choice]
        sources = tuple(source for text in texts for source in sources_of(text))
        if sum(map(len, texts)) > MAX_TEXT or len(sources) > 10 * MAX_ITEMS:
            return Opaque()
        return traced("".join(texts), sources)

    pending: list[Value] = []
    for part in parts:
        if isinstance(part, Either) and len(pending) > 1:
            pending = [spread(join, *pending)]
        pending.append(part)
    return spread(join, *pending)


def truth(value: Value) -> bool | None:
    if isinstance(value, Either):
        answers = {truth(option) for option in value.options}
        return answers.pop() if len(answers) == 1 else None
    if isinstance(value, Items):
        return bool(value.values) if value.exact else None
    if isinstance(value, Pairs):
        return bool(value.entries) if value.exact and not value.open else None
    if isinstance(value, str) and "${" in value:
        return True if value[0] != "$" or value[-1] != "}" or "}." in value else None
    return bool(value) if is_plain(value) else None


def items_of(value: Value) -> Items:
    """What a loop over the value sees."""
    if isinstance(value, Items):
        return value
    if isinstance(value, Pairs):
        keys = [Items(list(key)) if isinstance(key, tuple) else key for key in value.entries]
        return Items(keys + [Opaque()] * value.open, value.exact and not value.open)
    if isinstance(value, Either):
        values = [item for option in value.options for item in items_of(option).values]
        return bounded(Items(list(dict.fromkeys(values)), exact=False))
    if isinstance(value, Class) and not any(
        isinstance(v, Opaque) for v in value.members().values()
    ):
        return Items([v for v in value.members().values() if is_plain(v)])
    if isinstance(value, Instance) and value.kind.fields:
        return Items([value.attributes.get(name, Opaque()) for name in value.kind.fields])
    if isinstance(value, str) and is_known(value) and len(value) < 64:
        return Items(list(value))
    if value is None:
        return Items([])
    return Items([Opaque(f"{getattr(value, 'path', '')}[]")], exact=False)


def bounded(items: Items) -> Items:
    if len(items.values) > MAX_ITEMS:
        items.values, items.exact = [Opaque()], False
    return items


def key_of(value: Value) -> Value:
    if isinstance(value, Items) and value.exact and all(map(is_plain, value.values)):
        return tuple(value.values)
    return value


def is_key(key: Value) -> bool:
    """Whether a dict's key is known well enough to be told from others."""
    return isinstance(key, tuple) or (is_plain(key) and not has_hole(key))
