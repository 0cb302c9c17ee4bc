"""The state of a run over Python code in which values may be unknown."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from lhp.lineage.ledger import Ledger
from lhp.lineage.python.literals import Literals
from lhp.lineage.python.spark import Call, Spark
from lhp.lineage.python.values import (
    Class,
    Frame,
    Function,
    Instance,
    Items,
    Later,
    Pairs,
    Value,
    either,
    options,
)

MAX_STEPS = 400_000

Variables = dict[str, Value]


class Exhausted(Exception):
    pass


class Machine(ABC):
    def __init__(self, texts: Mapping[str, str], ledger: Ledger, with_qualifiers: bool) -> None:
        self.texts, self.ledger = texts, ledger
        self.spark = Spark(ledger, Literals(texts), with_qualifiers)
        self.steps = 0
        self.position = ("", 1)
        self.branch = object()
        """Changes wherever code may or may not run."""
        self.repeats = 0
        """The number of open loops whose rounds cannot be counted."""
        self.changes = 0
        """The number of changes to things that were made in another branch."""
        self.looped: set[str] = set()
        """The variables of the open loops."""
        self.seen_skipped: set[ast.AST] = set()
        self.compared: set[str] = set()
        """Strings that the code compares or looks up, so that their spelling matters."""
        self.stack: list[tuple[Function, Call]] = []
        self.defined: list[Function | Class] = []
        self.called: set[tuple[Function, Class | None]] = set()
        self.escaped: dict[Later, None] = {}
        """What code that we do not see may call."""
        self.instances: list[Instance] = []
        self.imported: set[str] = set()

    def step(self, cost: int = 1) -> None:
        self.steps += cost
        if self.steps > MAX_STEPS:
            raise Exhausted

    @contextmanager
    def maybe(self) -> Iterator[None]:
        outer, self.branch = self.branch, object()
        try:
            yield
        finally:
            self.branch = outer

    def own(self, value: Value) -> Value:
        """Marks a new container as made in this branch."""
        if isinstance(value, Items | Pairs) and value.born is None:
            value.born = self.branch
        return value

    def is_certain(self, target: Items | Pairs | Instance) -> bool:
        """Whether a change that is made now replaces what was there."""
        self.changes += target.born is not self.branch
        return target.born is self.branch

    def rounds(self, items: Items) -> list[Value]:
        """The values for which a loop's body runs. When work runs short, all go at once."""
        if self.steps > MAX_STEPS // 2 and len(items.values) > 1:
            return [either(items.values)]
        values = list(items.values)
        return values if items.exact else [each for value in values for each in options(value)]

    def join(self, states: list[Variables]) -> Variables:
        """The variables where several paths meet."""
        joined = dict(states[0])
        self.step(len(joined) * len(states) // 20)
        for state in states[1:]:
            for name, value in state.items():
                if joined.setdefault(name, value) is not value:
                    joined[name] = either((joined[name], value))
        return joined

    @abstractmethod
    def call(self, callee: Value, call: Call, frame: Frame) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str, node: ast.expr, frame: Frame) -> Value: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None: ...

    @abstractmethod
    def block(self, body: list[ast.stmt], frame: Frame) -> bool:
        """Runs statements, and tells whether the end can be reached."""

    @abstractmethod
    def define(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, frame: Frame
    ) -> Function: ...

    @abstractmethod
    def module(self, name: str) -> Value: ...
