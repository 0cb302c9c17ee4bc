"""Runs a module from its entry, and then the functions that other code may call."""

from __future__ import annotations

import ast
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from lhp.lineage import notebook
from lhp.lineage.findings import SPARK, Doubt, Entry
from lhp.lineage.ledger import MAX_LENGTH, TOO_LONG, Ledger, Use
from lhp.lineage.python import spark
from lhp.lineage.python.machine import Exhausted
from lhp.lineage.python.spark import Call
from lhp.lineage.python.statements import Statements
from lhp.lineage.python.values import (
    Class,
    Frame,
    Function,
    Instance,
    Items,
    Later,
    Opaque,
    Pairs,
    Partial,
    Value,
    is_plain,
    options,
)

_TOKEN = re.compile(r"\$\{[^{}\n]*\}")
_NOWHERE = ast.Constant(None, lineno=1, col_offset=0, end_lineno=1, end_col_offset=0)


class Interpreter(Statements):
    def __init__(self, texts: Mapping[str, str], ledger: Ledger, with_qualifiers: bool) -> None:
        super().__init__(texts, ledger, with_qualifiers)
        self.frames: dict[str, Frame] = {}
        self.cell_uses: list[tuple[str, int, Use]] = []
        """Those in the SQL cells of notebooks, each with its module and its cell's offset."""
        self._finished: set[Later] = set()
        self._returned: set[Class] = set()
        self._alone: set[tuple[Function, Class | None]] = set()
        """Functions that only outside code calls. Each instance gets its run of them."""

    def run(self, entry: Entry | None, language: str = "python") -> None:
        try:
            main = self.frames[""] = Frame("", variables={"__name__": "module"} if entry else {})
            self.load(main, language)
            if entry is None:
                self.finish(everything=True)
            else:
                self.start(entry, main)
                self.finish(everything=False)
        except (Exhausted, RecursionError):
            module, line = self.position
            reason = "the code is too long or too deeply nested to follow"
            self.ledger.doubt(Doubt("syntax", reason, line, module))

    def module(self, name: str) -> Value:
        if name not in self.frames:
            if not any(known == name or known.startswith(f"{name}.") for known in self.texts):
                self.imported.add(name.partition(".")[0])
                return Opaque(name)
            if "." in name:
                self.module(name.rpartition(".")[0])
        if name not in self.frames:
            self.frames[name] = Frame(name, variables={"__name__": name})
            if name in self.texts:
                self.load(self.frames[name], "python")
        return self.frames[name]

    def load(self, frame: Frame, language: str) -> None:
        text = self.texts[frame.module]
        if len(text) > MAX_LENGTH:
            self.ledger.doubt(Doubt("syntax", TOO_LONG, 1, frame.module))
            return
        cells = notebook.cells(text, language)
        if language == "python" and not any(cell.is_magic for cell in cells):
            cells = [notebook.Cell(language, text, 0, 1)]
        for cell in cells:
            if cell.language != "python":
                from lhp.lineage.sql.cells import read_cell

                uses = read_cell(cell, self.ledger, frame.module, self.spark.with_qualifiers)
                self.cell_uses += [(frame.module, cell.offset, use) for use in uses]
            elif tree := self.parse(cell, frame.module):
                for node in tree.body:
                    self.statement(node, frame)

    def parse(self, cell: notebook.Cell, module: str) -> ast.Module | None:
        code = textwrap.dedent(cell.text) if cell.is_magic else cell.text.removeprefix("\ufeff")
        try:
            tree = _parse("\n" * (cell.line - 1) + code)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            reason = getattr(error, "msg", None) or str(error) or "the code is nested too deeply"
            line = getattr(error, "lineno", None) or cell.line
            self.ledger.doubt(Doubt("syntax", reason, line, module))
            return None
        if cell.is_magic:
            _shift(tree, cell.text, code)
        return tree

    def start(self, entry: Entry, main: Frame) -> None:
        if entry.name not in main.variables and not self.ledger.doubts:
            self.ledger.doubt(Doubt("runtime", entry.name, 1))
        args = [self.given(argument) for argument in entry.args]
        kwargs = {name: self.given(argument) for name, argument in entry.kwargs.items()}
        for target in options(main.variables.get(entry.name)):
            if isinstance(target, Class):
                self.escape([target])
            else:
                self.escape([self.call(target, Call(_NOWHERE, "", args, kwargs), main)])

    def given(self, data: Any) -> Value:
        if isinstance(data, dict):
            return self.own(Pairs({key: self.given(value) for key, value in data.items()}))
        if isinstance(data, list | tuple):
            return self.own(Items([self.given(value) for value in data]))
        return data if is_plain(data) else spark.SESSION if data is SPARK else Opaque("argument")

    def finish(self, everything: bool) -> None:
        """Runs what others may call, and in a script every function that nothing has called."""
        changes, ran = self.changes, []
        while waiting := self.waiting(everything):
            for later in waiting:
                if self.is_due(later):
                    ran.append(later)
                    self.run_later(later)
        if self.changes > changes:
            # One of them may have changed what an earlier one reads.
            for later in ran:
                self.run_later(later)

    def waiting(self, everything: bool) -> list[Later]:
        found: list[Later] = []
        while fresh := [later for later in self.escaped if later not in self._finished]:
            self._finished.update(fresh)
            found += [each for later in fresh for each in self.functions_of(later)]
        if everything and not found:
            defined, self.defined = self.defined, []
            bases = {base for each in defined for base in getattr(each, "bases", ())}
            for each in filter(_is_main, defined):
                if each not in bases and not getattr(each, "owner", None):
                    found += self.functions_of(Later(each, unless_called=True))
        return _callers_first(found)

    def functions_of(self, later: Later) -> list[Later]:
        target = later.target
        if isinstance(target, Frame):
            self.escape(target.variables.values())
        elif isinstance(target, Class):
            made = [instance for instance in self.instances if instance.kind is target]
            if not made:
                with self.maybe():
                    made = [self.instantiate(target, Call(_NOWHERE, "", [], {"**": Opaque()}))]
            return [each for instance in made for each in self.functions_of(Later(instance))]
        elif isinstance(target, Instance):
            methods = [m for m in target.kind.members().values() if isinstance(m, Function)]
            return [Later(Partial(m, _receiver(m, target)), unless_called=True) for m in methods]
        return [later] if isinstance(_flat(target).function, Function) else []

    def is_due(self, later: Later) -> bool:
        if not later.unless_called:
            return True
        bound = _flat(later.target)
        function, receiver = bound.function, next(iter(bound.args), None)
        kind = receiver.kind if isinstance(receiver, Instance) else function.owner
        if (function, kind) not in self.called:
            self._alone.add((function, kind))
        return (function, kind) in self._alone

    def run_later(self, later: Later) -> None:
        bound = _flat(later.target)
        function = bound.function
        # In a loop or a lambda, a default is there to capture a value.
        captures = function.rounds or isinstance(function.node, ast.Lambda)
        unknown = {} if later.keeps_defaults or captures else {"**": Opaque()}
        call = Call(_NOWHERE, "", bound.args, bound.kwargs | unknown)
        with self.maybe():
            result = self.enter(function, call, later=True)
        if isinstance(result, Instance) and result.kind not in self._returned:
            # Such as the reader of a data source.
            self._returned.add(result.kind)
            self.escape([result])


def _flat(target: Value) -> Partial:
    bound = Partial(target, [])
    while isinstance(inner := bound.function, Partial):
        bound = Partial(inner.function, inner.args + bound.args, inner.kwargs | bound.kwargs)
    return bound


def _receiver(method: Function, instance: Instance) -> list[Value]:
    return {"staticmethod": [], "classmethod": [instance.kind]}.get(method.kind, [instance])


def _is_main(defined: Function | Class) -> bool:
    members = defined.attributes.values() if isinstance(defined, Class) else [defined]
    return all(each.frame.module == "" for each in members if isinstance(each, Function))


def _callers_first(targets: Iterable[Later]) -> list[Later]:
    """Then a helper is seen with its callers' arguments, and a view before its readers."""
    words: dict[ast.AST, set[str]] = {}
    nodes = [(later, _flat(later.target).function.node) for later in targets]
    for _, node in nodes:
        if node not in words:
            used = {getattr(n, "id", None) or getattr(n, "attr", "") for n in ast.walk(node)}
            words[node] = used - {getattr(node, "name", "")}
    mentions = Counter(word for used in words.values() for word in used)

    def rank(pair: tuple[Later, ast.AST]) -> tuple[bool, bool]:
        makes_view = any(word.endswith("TempView") for word in words[pair[1]])
        return mentions[getattr(pair[1], "name", "<lambda>")] > 0, not makes_view

    return [target for target, _ in sorted(nodes, key=rank)]


def _parse(code: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        for _ in range(50):
            try:
                return ast.parse(code)
            except SyntaxError as error:
                # A token outside any string reads as a name that nothing defines.
                lines, row = code.split("\n"), (error.lineno or 1) - 1
                line = lines[row] if row < len(lines) else ""
                if not (token := _TOKEN.match(line, max(0, (error.offset or 1) - 1))):
                    raise
                name = re.sub(r"\W", "_", token[0])
                lines[row] = line[: token.start()] + name + line[token.end() :]
                code = "\n".join(lines)
        return ast.parse(code)


def _shift(tree: ast.Module, text: str, dedented: str) -> None:
    """Puts the nodes of a cell back in the columns that they have in the file."""
    pairs = zip(text.split("\n"), dedented.split("\n"), strict=True)
    margin = next((len(before) - len(after) for before, after in pairs if after), 0)
    for node in ast.walk(tree):
        if isinstance(node, ast.expr):
            node.col_offset += margin
            node.end_col_offset = (node.end_col_offset or 0) + margin


def read_python(
    texts: Mapping[str, str],
    entry: Entry | None,
    language: str = "python",
    with_qualifiers: bool = False,
) -> Interpreter:
    """`texts` has each module by its dotted name, and the code itself under the empty name."""
    interpreter = Interpreter(texts, Ledger(), with_qualifiers)
    interpreter.run(entry, language)
    return interpreter
