"""SQL by its meaning: layout, comments, letter case, quoting and aliases do not count."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from lhp import names
from lhp.diff.trace import DROPPED, REST, Column, Reader, Trace, combined, digest, leaf

_DIALECT = "databricks"
_RUNTIME_VALUE = re.compile(r"\$\{[^{}\n]*\}")
_HIDDEN = re.compile(r"lhp0([0-9a-f]+)x")
# sqlglot does not know this clause.
_WATERMARK = re.compile(r"\bWATERMARK\s[^;]{1,200}?\sDELAY\s+OF\s+INTERVAL\s+\S+\s+\w+", re.I)
_STATELESS = {"where", "hint"}
# In other functions a literal may decide the type, as in round(x, 2) or from_json(x, 'a INT').
_TYPED_BY_ARGUMENTS = (exp.Case, exp.If, exp.Coalesce, exp.Concat, exp.ConcatWs, exp.Nullif)
_GIVE_TEXT = (exp.Upper, exp.Lower, exp.MD5, exp.SHA2, exp.RegexpReplace, exp.RegexpExtract)
_NOTES = (exp.CommentColumnConstraint, exp.PrimaryKeyColumnConstraint, exp.Reference)

Visitor = Callable[[Any], object]


class _Unreadable(Exception):
    """SQL that parses, in a form that we do not follow."""


@lru_cache(maxsize=256)
def _parse(text: str) -> Any:
    hidden = _RUNTIME_VALUE.sub(lambda match: f"lhp0{match[0].encode().hex()}x", text)
    try:
        parsed = sqlglot.parse(hidden, dialect=_DIALECT)
    except (SqlglotError, RecursionError):
        return None
    statements = [s for s in parsed if s and not isinstance(s, exp.Semicolon)]
    return statements[0] if len(statements) == 1 else None


@lru_cache(maxsize=4096)
def words(text: str) -> str:
    """A digest of text as SQL's tokens, for what need not or does not parse."""
    try:
        tokens = sqlglot.tokenize(text, _DIALECT)
    except SqlglotError:
        return digest(text)
    return digest(
        [
            ("text", token.text) if "STRING" in token.token_type.name else token.text.lower()
            for token in tokens
            if token.token_type.name != "SEMICOLON"
        ]
    )


def trace_query(text: str, read: Reader) -> Trace | None:
    """None for a query that we cannot follow."""
    watermarks = [words(clause) for clause in _WATERMARK.findall(text)]
    try:
        trace = _Scope(read).query(_parse(_WATERMARK.sub(" ", text)))
    except (_Unreadable, RecursionError):
        return None
    return combined([trace], watermarks, trace.columns, watermarks) if watermarks else trace


@lru_cache(maxsize=1024)
def declared_columns(ddl: str) -> Mapping[str, Column] | None:
    """The columns of DDL, with their constraints as rules. None if it does not parse."""
    statement = _parse(f"CREATE TABLE t ({ddl}\n)")
    if not isinstance(statement, exp.Create):
        return None
    columns = {}
    for node in statement.this.expressions:
        if isinstance(node, exp.ColumnDef) and node.kind:
            name, kind = node.name.lower(), _type(node.kind)
            columns[name] = Column(kind, kind)
            if rules := [_form(c) for c in node.constraints if not isinstance(c.kind, _NOTES)]:
                columns[REST + name] = Column(digest(rules), digest(rules))
        elif not node.find(exp.PrimaryKey, exp.ForeignKey):  # those are not enforced
            columns[REST + node.name.lower()] = Column(digest(_form(node)), digest(_form(node)))
    return columns


def type_name(text: str) -> str:
    column = (declared_columns(f"c {text}") or {}).get("c")
    return column.type if column else words(text)


def _type(node: exp.DataType) -> str:
    return node.sql(_DIALECT, comments=False).upper()


def _form(node: Any, visit: Visitor = lambda node: None) -> object:
    """A tree as plain data. `visit` may give another form for any node."""
    if isinstance(node, list):
        return [_form(item, visit) for item in node]
    if not hasattr(node, "args"):
        return str(node)
    if (given := visit(node)) is not None:
        return given
    if isinstance(node, exp.Paren):
        return _form(node.this, visit)
    if isinstance(node, exp.Identifier | exp.Var):
        return node.name.lower()
    if isinstance(node, exp.Anonymous):
        arguments = node.expressions
        named = {a.name.lower(): _form(a, visit) for a in arguments if isinstance(a, exp.Kwarg)}
        placed = [argument for argument in arguments if not isinstance(argument, exp.Kwarg)]
        return node.name.lower(), _form(placed, visit), named
    return node.key, {key: _form(value, visit) for key, value in _set(node).items()}


def _set(node: Any, *but: str) -> dict[str, Any]:
    given = node.args.items()
    return {k: v for k, v in given if k not in but and v is not None and v is not False and v != []}


@dataclass
class _Scope:
    """One SELECT, with the relations whose columns its expressions name."""

    read: Reader
    ctes: dict[str, Trace] = field(default_factory=dict)
    relations: list[tuple[str, Trace]] = field(default_factory=list)
    subqueries: dict[int, Trace] = field(default_factory=dict)

    def query(self, node: Any) -> Trace:
        if not isinstance(node, exp.Select | exp.SetOperation | exp.Subquery):
            raise _Unreadable
        scope = _Scope(self.read, dict(self.ctes))
        for cte in node.ctes:
            scope.ctes[cte.alias.lower()] = _renamed(scope.query(cte.this), cte)
        if isinstance(node, exp.Select):
            return scope._select(node)
        if isinstance(node, exp.Subquery):
            return scope._relation(node, False)[1]
        return scope._set_operation(node)

    def _set_operation(self, node: exp.SetOperation) -> Trace:
        left, right = self.query(node.this), self.query(node.expression)
        pairs = zip(left.columns.values(), right.columns.values(), strict=False)
        merged = [
            Column(digest(a, b), a.type if a.type == b.type else digest(a.type, b.type))
            for a, b in pairs
        ]
        columns = dict(left.columns) | dict(zip(left.columns, merged, strict=False))
        own = {key: _form(v) for key, v in _set(node, "this", "expression", "with_").items()}
        is_plain = isinstance(node, exp.Union) and own.keys() <= {"by_name"}
        state = None if is_plain else (node.key, own, columns)
        return combined([left, right], (node.key, own), columns, state)

    def _relation(self, node: Any, streaming: bool) -> tuple[str, Trace]:
        """The name by which a SELECT knows one of its inputs, and the input."""
        name, used = "", ["this", "alias", "with_"]
        if isinstance(node, exp.Stream):
            name, trace = self._relation(node.this, True)
        elif isinstance(node, exp.Subquery):
            name, trace = self._relation(node.this, streaming)
        elif isinstance(node, exp.Query):
            return "", self.query(node)
        elif isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            name, used = node.name.lower(), [*used, "db", "catalog"]
            if not node.db and name in self.ctes:
                trace = self.ctes[name]
            else:
                table = names.join(part.name for part in node.parts)
                table = _HIDDEN.sub(lambda match: bytes.fromhex(match[1]).decode(), table)
                trace = self.read(table, streaming)
        elif isinstance(node, exp.Table) and node.this.name.lower() == "identifier":
            raise _Unreadable
        else:  # a function such as read_files, or VALUES
            used = list(node.args)
            identity = node.key, {key: self.value(v) for key, v in _set(node, "alias").items()}
            label = node.this.name.lower() if isinstance(node, exp.Table) else ""
            trace = leaf(f"{label or node.key}(...)", identity, streaming)
        if "joins" in (rest := _set(node, *used)):
            raise _Unreadable
        if rest:  # such as PIVOT or TABLESAMPLE
            own = digest({key: _form(value) for key, value in rest.items()}, trace.columns)
            trace = combined([trace], own, {REST: Column(own, own)}, own)
        return node.alias.lower() or name, _renamed(trace, node)

    def _select(self, node: exp.Select) -> Trace:
        joins = node.args.get("joins") or []
        for clause in filter(None, (node.args.get("from_"), *joins)):
            self.relations.append(self._relation(clause.this, False))
        joined = sum(bool(trace.streams) for _, trace in self.relations)
        for lateral in node.args.get("laterals") or ():
            self.relations.append(self._lateral(lateral))
        selected = [pair for item in node.expressions for pair in self._selected(item)]
        columns = dict(selected)
        if len(rests := [column for name, column in selected if name == REST]) > 1:
            columns[REST] = _merged(rests)
        own = _set(node, "expressions", "from_", "with_", "joins", "laterals")
        clauses = {key: self.value(clause) for key, clause in own.items()}
        conditions = [self._condition(join) for join in joins]
        state: dict[str, object] = {key: clauses[key] for key in clauses.keys() - _STATELESS}
        if state or joined > 1 or any(map(_aggregates, node.expressions)):
            state["kept"] = [column.value for _, column in selected], clauses if joined > 1 else ()
        inputs = [*(trace for _, trace in self.relations), *self.subqueries.values()]
        if conditions or any(trace.sources for trace in self.subqueries.values()):
            tables = [source.identity for trace in inputs for source in trace.sources]
            state["joins"] = conditions, tables
        return combined(inputs, (selected, clauses, conditions), columns, state)

    def _lateral(self, node: exp.Lateral) -> tuple[str, Trace]:
        value = digest(self.value(node.this), node.args.get("outer"))
        made = Trace(value, {REST: Column(value, digest(self.type(node.this)))})
        return node.alias.lower(), _renamed(made, node)

    def _condition(self, join: exp.Join) -> dict[str, object]:
        condition = {key: self.value(part) for key, part in _set(join, "this").items()}
        if condition.get("kind") in ("INNER", "OUTER"):  # these words change nothing
            del condition["kind"]
        return condition

    def _selected(self, item: Any) -> Iterator[tuple[str, Column]]:
        if not isinstance(star := item.this if isinstance(item, exp.Column) else item, exp.Star):
            inner = item.this if isinstance(item, exp.Alias) else item
            forms = self.value(inner), self.type(inner)
            value, kind = (form if isinstance(form, str) else digest(form) for form in forms)
            name = item.output_name if not isinstance(item, exp.Literal) else ""
            yield (name or item.sql(_DIALECT, comments=False)).lower(), Column(value, kind)
            return
        if _set(star, "except_"):
            raise _Unreadable
        path = [part.name.lower() for part in item.parts[:-1]] if item is not star else []
        chosen = [trace for name, trace in self.relations if path[-1:] in ([], [name])]
        if path and not chosen:  # the fields of a struct
            yield REST, self._column(path)
        excepted = star.args.get("except_") or ()
        dropped = {".".join(part.name for part in column.parts).lower() for column in excepted}
        for trace in chosen:
            yield from ((k, column) for k, column in trace.columns.items() if k not in dropped)
            dropped -= trace.columns.keys()
        yield from ((REST + name, DROPPED) for name in sorted(dropped))

    def _column(self, path: list[str]) -> Column:
        inputs = list(enumerate(self.relations))
        for index, part in enumerate(path[:-1]):
            if named := [(n, relation) for n, relation in inputs if relation[0] == part]:
                inputs, path = named, path[index + 1 :]
                break
        inputs = [pair for pair in inputs if path[0] in pair[1][1].columns] or inputs
        found = [(n, column) for n, (_, trace) in inputs if (column := trace.column(path[0]))]
        if len(found) == 1 and len(path) == 1:
            position, column = found[0]
            return column._replace(value=digest(position, column.value)) if position else column
        return Column(digest(found, path), digest([column.type for _, column in found], path))

    def value(self, node: Any) -> object:
        def visit(node: Any) -> object:
            if isinstance(node, exp.Column):
                return self._column([part.name.lower() for part in node.parts]).value
            return self._subquery(node).logic if isinstance(node, exp.Query) else None

        return _form(node, visit)

    def type(self, node: Any) -> object:
        def visit(node: Any) -> object:
            if isinstance(node, exp.Cast):
                return _type(node.to)
            if isinstance(node, exp.Predicate | exp.Connector | exp.Not | exp.Boolean):
                return "BOOLEAN"
            if isinstance(node, _GIVE_TEXT):
                return "STRING"
            if isinstance(node, exp.Literal) and not _decides_type(node):
                is_int = node.is_int and len(node.name) < 10
                return "STRING" if node.is_string else "INT" if is_int else digest(node.name)
            if isinstance(node, exp.Column):
                return self._column([part.name.lower() for part in node.parts]).type
            if isinstance(node, exp.Query):
                return [column.type for column in self._subquery(node).columns.values()]
            return None

        return _form(node, visit)

    def _subquery(self, node: Any) -> Trace:
        if id(node) not in self.subqueries:
            trace = self.query(node)
            # It may name the columns of this SELECT, which its own scope cannot tell apart.
            self.subqueries[id(node)] = replace(trace, logic=digest(trace.logic, _form(node)))
        return self.subqueries[id(node)]


def _decides_type(literal: exp.Literal) -> bool:
    parent = literal.parent
    is_argument = isinstance(parent, exp.Func) and not isinstance(parent, _TYPED_BY_ARGUMENTS)
    return is_argument or isinstance(parent, exp.Bracket | exp.PropertyEQ)


def _aggregates(item: Any) -> bool:
    nodes = item.walk(prune=lambda node: isinstance(node, exp.Query))
    return any(isinstance(node, exp.AggFunc | exp.Window) for node in nodes)


def _merged(columns: Collection[Column]) -> Column:
    return Column(digest([c.value for c in columns]), digest([c.type for c in columns]))


def _renamed(trace: Trace, node: Any) -> Trace:
    """An alias may also name the columns, by position."""
    given = [name.lower() for name in node.alias_column_names]
    if not given:
        return trace
    values, types = _merged(trace.columns.values())
    columns = {name: Column(digest(values, n), digest(types, n)) for n, name in enumerate(given)}
    return replace(trace, logic=digest(trace.logic, given), columns=columns)
