"""The operators and standard functions by which code builds names and lists of them."""

from __future__ import annotations

import ast
import operator
import textwrap
from collections.abc import Callable
from inspect import cleandoc
from typing import Any

from lhp.lineage.python.containers import attempt, extend, item, merged
from lhp.lineage.python.strings import percent
from lhp.lineage.python.values import (
    MAX_ITEMS,
    Items,
    Opaque,
    Pairs,
    Value,
    bounded,
    concatenated,
    either,
    is_known,
    is_plain,
    items_of,
    sources_of,
    traced,
)

_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.Is: operator.eq,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_NEGATIONS = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


def binary(op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.Add) and (isinstance(left, str) or isinstance(right, str)):
        return concatenated((left, right))
    if isinstance(op, ast.Mod) and isinstance(left, str):
        return percent(left, right)
    if isinstance(op, ast.BitOr) and (isinstance(left, Pairs) or isinstance(right, Pairs)):
        return merged(left, right)
    if isinstance(op, ast.Add | ast.BitOr) and Items in (type(left), type(right)):
        first, second = items_of(left), items_of(right)
        return bounded(Items(first.values + second.values, first.exact and second.exact))
    if isinstance(op, ast.Sub | ast.BitAnd) and isinstance(left, Items):
        return _copy(left, exact=False)
    if type(op) in _ARITHMETIC and all(type(v) is int and abs(v) < 2**64 for v in (left, right)):
        return attempt(_ARITHMETIC[type(op)], left, right)
    return Opaque()


def compared(op: type, left: Value, right: Value) -> Value:
    if op in _NEGATIONS:
        result = compared(_NEGATIONS[op], left, right)
        return not result if isinstance(result, bool) else result
    if op is ast.In and not isinstance(right, str):
        items = items_of(right)
        if items.exact and is_known(left) and all(map(is_known, items.values)):
            return left in items.values
    elif op is ast.In:
        return left in right if isinstance(left, str) and is_known(left + right) else Opaque()
    elif is_known(left) and is_known(right):
        return attempt(_COMPARISONS[op], left, right)
    elif right is None and isinstance(left, str | Items | Pairs):
        return False
    return Opaque()


def _copy(value: Value = None, exact: bool = True) -> Items:
    items = items_of(value)
    return Items(list(items.values), items.exact and exact)


def _unique(value: Value = None) -> Items:
    items = items_of(value)
    return Items(list(dict.fromkeys(items.values)), items.exact and len(items.values) < 2)


def _zip(*values: Value) -> Items:
    columns = [items_of(value) for value in values]
    if all(column.exact for column in columns):
        return Items([Items(list(row)) for row in zip(*(c.values for c in columns), strict=False)])
    return Items([Items([either(column.values) for column in columns])], exact=False)


def _enumerate(value: Value, start: Value = 0) -> Items:
    items = items_of(value)
    if items.exact and isinstance(start, int):
        return Items([Items([index, v]) for index, v in enumerate(items.values, start)])
    return Items([Items([Opaque(), v]) for v in items.values], exact=False)


def _range(*bounds: Value) -> Value:
    return Items(list(range(*bounds))) if len(range(*bounds)) <= MAX_ITEMS else Opaque()


def _product(*values: Value) -> Items:
    rows = Items([Items([])])
    for column in map(items_of, values):
        if len(rows.values) * len(column.values) > MAX_ITEMS:
            return Items([Opaque()], exact=False)
        longer = [Items([*row.values, value]) for row in rows.values for value in column.values]
        rows = Items(longer, rows.exact and column.exact)
    return rows


def _chain(*values: Value) -> Items:
    result = Items([])
    for value in values:
        extend(result, value, certain=True)
    return result


def _length(value: Value) -> Value:
    return len(value.values) if isinstance(value, Items) and value.exact else Opaque()


def _tidy(change: Callable[[str], str]) -> Callable[[Value], Value]:
    return lambda text: traced(change(text), sources_of(text)) if isinstance(text, str) else text


def _same(value: Value) -> Value:
    if isinstance(value, Pairs):
        return merged(value)
    return _copy(value) if isinstance(value, Items) else value


def _filter(test: Value, value: Value) -> Items:
    items = items_of(value)
    if test is None and all(map(is_plain, items.values)):
        return Items([each for each in items.values if each], items.exact)
    return _copy(items, exact=False)


def _from_keys(keys: Value, value: Value = None) -> Pairs:
    items = items_of(keys)
    return merged(Items([Items([key, value]) for key in items.values], items.exact))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "str": lambda value="": concatenated([value]),
    "int": lambda value: int(value) if is_known(value) else Opaque(),
    "len": _length,
    "list": _copy,
    "tuple": _copy,
    "iter": _copy,
    "set": _unique,
    "frozenset": _unique,
    "sorted": lambda value: _copy(value, exact=False),
    "reversed": lambda value: item(_copy(value), slice(None, None, -1)),
    "filter": _filter,
    "next": lambda value, *default: either([*items_of(value).values, *default]),
    "zip": _zip,
    "enumerate": _enumerate,
    "range": _range,
    "dict.fromkeys": _from_keys,
    "itertools.chain": _chain,
    "itertools.product": _product,
    "textwrap.dedent": _tidy(textwrap.dedent),
    "inspect.cleandoc": _tidy(cleandoc),
    "string.Template": _same,
    "copy.copy": _same,
    "copy.deepcopy": _same,
    "types.MappingProxyType": _same,
    "typing.cast": lambda _, value: value,
}
