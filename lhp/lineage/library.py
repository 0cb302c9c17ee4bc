"""The operators, methods and standard functions by which code builds names and lists of them."""

from __future__ import annotations

import ast
import operator
import re
import textwrap
from collections.abc import Callable
from inspect import cleandoc
from typing import Any

from lhp.lineage.values import (
    MAX_ITEMS,
    MAX_TEXT,
    Items,
    Opaque,
    Pairs,
    Text,
    Value,
    as_text,
    bounded,
    concatenated,
    either,
    has_hole,
    is_key,
    is_known,
    is_plain,
    items_of,
    key_of,
    options,
    sources_of,
    spread,
    traced,
)

Keywords = dict[str, Value]

_RAISES = Opaque("missing")
_TOKEN = re.compile(r"(\$\{[^{}]*\})")
_PERCENT = re.compile(r"%(?:\((\w+)\))?([-\d.]{0,4}[sdirf%])")
_DOLLAR = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_TRIMS = ("strip", "lstrip", "rstrip", "removeprefix", "removesuffix")
_CASES = ("lower", "upper", "casefold", "title", "capitalize")
_SPLITS = ("split", "rsplit", "partition", "rpartition", "splitlines")
_TESTS = ("startswith", "endswith", "count", "find", "isdigit", "isidentifier")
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


def attempt(function: Callable[..., Value], *args: Value) -> Value:
    """What the user's code would raise is not ours to report."""
    try:
        return function(*args)
    except (TypeError, ValueError, LookupError, ArithmeticError):
        return Opaque()


def binary(op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.Add) and (isinstance(left, str) or isinstance(right, str)):
        return concatenated((left, right))
    if isinstance(op, ast.Mod) and isinstance(left, str):
        return _percent(left, right)
    if isinstance(op, ast.BitOr) and (isinstance(left, Pairs) or isinstance(right, Pairs)):
        return merged(left, right)
    if isinstance(op, ast.Add | ast.BitOr) and Items in (type(left), type(right)):
        first, second = items_of(left), items_of(right)
        return bounded(Items(first.values + second.values, first.exact and second.exact))
    if isinstance(op, ast.Sub | ast.BitAnd) and isinstance(left, Items):
        return Items(list(left.values), exact=False)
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


def item(container: Value, key: Value, default: Value = _RAISES) -> Value:
    if isinstance(container, Pairs):
        entries, key = container.entries, key_of(key)
        found = [v for k, v in entries.items() if not is_key(k)]
        if key in entries:
            found.append(entries[key])
        elif not is_known(key) and not isinstance(key, tuple):
            found += entries.values()
        if key not in entries and container.open:
            found.append(Opaque())
        if not found or (default is not _RAISES and not (key in entries and container.exact)):
            found.append(default)
        return either(found)
    if isinstance(container, Items):
        if container.exact and isinstance(key, int | slice):
            result = attempt(operator.getitem, container.values, key)
            return Items(result) if isinstance(result, list) else result
        is_slice = isinstance(key, slice) or key is ast.Slice
        return Items(list(container.values), False) if is_slice else either(container.values)
    if isinstance(container, str) and is_known(container) and isinstance(key, int | slice):
        return attempt(operator.getitem, container, key)
    return Opaque(f"{getattr(container, 'path', '')}[{key if is_plain(key) else ''}]"[-200:])


def store(pairs: Pairs, key: Value, value: Value, certain: bool) -> None:
    for option in map(key_of, options(key)):
        if certain and len(options(key)) == 1 and is_key(option):
            pairs.entries[option] = value
        elif option in pairs.entries:
            pairs.entries[option] = either((pairs.entries[option], value))
        else:
            pairs.entries[option], pairs.exact = value, False


def update(pairs: Pairs, other: Value, certain: bool) -> None:
    for option in options(other):
        sure = certain and option is other
        if isinstance(option, Pairs):
            pairs.open |= option.open
            for key, value in list(option.entries.items()):
                store(pairs, key, value, sure and option.exact)
        else:
            items = items_of(option)
            for pair in items.values:
                store(pairs, spread(item, pair, 0), spread(item, pair, 1), sure and items.exact)


def merged(*sources: Value) -> Pairs:
    pairs = Pairs({})
    for source in sources:
        update(pairs, source, certain=True)
    return pairs


def extend(items: Items, other: Value, certain: bool) -> None:
    added = items_of(other)
    items.values = items.values + added.values
    items.exact &= certain and added.exact
    if not items.exact:
        items.values = list(dict.fromkeys(items.values))
    bounded(items)


def list_method(items: Items, name: str, args: list[Value], certain: bool) -> Value:
    if name in ("append", "add", "appendleft", "insert") and args:
        extend(items, Items(args[-1:]), certain and name in ("append", "add"))
    elif name in ("extend", "update") and args:
        extend(items, args[0], certain)
    elif name in ("copy", "union"):
        items = Items(list(items.values), items.exact)
        for other in args:
            extend(items, other, certain=True)
        return items
    elif name in ("difference", "intersection"):
        return Items(list(items.values), exact=False)
    elif name not in ("index", "count"):
        items.exact = False
    return either(items.values) if name in ("pop", "popleft") else Opaque()


def dict_method(
    pairs: Pairs, name: str, args: list[Value], kwargs: Keywords, certain: bool
) -> Value:
    keys = items_of(pairs)
    values = [*pairs.entries.values(), *[Opaque()] * pairs.open]
    if name in ("get", "pop", "setdefault") and args:
        result = spread(item, pairs, args[0], args[1] if args[1:] else None)
        if name == "setdefault":
            store(pairs, args[0], result, certain)
        pairs.exact &= name != "pop"
        return result
    if name == "update":
        for other in (*args, Pairs(kwargs)):
            update(pairs, other, certain)
    elif name == "items":
        return Items([Items(list(p)) for p in zip(keys.values, values, strict=True)], keys.exact)
    elif name in ("keys", "values", "copy"):
        return {"keys": keys, "values": Items(values, keys.exact), "copy": merged(pairs)}[name]
    else:
        pairs.exact = False
    return Opaque()


def str_method(text: str, name: str, args: list[Value], kwargs: Keywords) -> Value:
    if name in ("format", "format_map"):
        return attempt(formatted, text, args, merged(*args) if "map" in name else Pairs(kwargs))
    if name in ("substitute", "safe_substitute"):
        return _template(text, merged(*args, Pairs(kwargs)))
    if name == "join" and args:
        return spread(lambda values: _join(text, items_of(values)), args[0])
    return spread(lambda *plain: attempt(_str_method, text, name, plain), *args, *kwargs.values())


def _str_method(text: str, name: str, args: tuple[Value, ...]) -> Value:
    if name == "replace" and len(args) > 1 and isinstance(args[0], str) and not has_hole(args[0]):
        old, new = args[0], as_text(args[1])
        if text.count(old) * len(new) > MAX_TEXT:
            return Opaque()
        if "{" in old or args[2:]:
            return traced(text.replace(old, new, *args[2:]), sources_of(text))
        return _outside_tokens(text, lambda piece: piece.replace(old, new))
    plain = [key_of(arg) for arg in args]
    if not all(map(is_key, plain)):
        return Opaque()
    if name in _CASES:
        return _outside_tokens(text, getattr(str, name))
    if name in _TRIMS or (name == "zfill" and is_known(text) and plain[0] < 100):
        return traced(getattr(text, name)(*plain), sources_of(text))
    if name in _SPLITS and not has_hole(text):
        return bounded(Items(list(getattr(text, name)(*plain))))
    return getattr(text, name)(*plain) if name in _TESTS and is_known(text) else Opaque()


def _outside_tokens(text: str, change: Callable[[str], str]) -> Text:
    pieces = enumerate(_TOKEN.split(text))
    return traced("".join(p if index % 2 else change(p) for index, p in pieces), sources_of(text))


def _join(separator: str, items: Items) -> Value:
    values = items.values
    if not items.exact:
        # All items at once name the same tables in SQL, though not within one name.
        if not re.search(r"[\s,;]", separator):
            return Opaque()
        values = [option for value in values for option in options(value)]
    elif re.search(r"(?i),|\b(and|or|union)\b", separator) and len(values) > 8:
        values = [option for value in values for option in options(value)]
    return concatenated([piece for value in values for piece in (separator, value)][1:])


def _stretch(text: str, start: int, end: int) -> str:
    """A slice that keeps its sources, if they still line up with the text."""
    sources, found, offset = sources_of(text), [], 0
    if sum(source.end - source.start for source in sources) == len(text):
        for source in sources:
            first = max(source.start, source.start + start - offset)
            last = min(source.end, source.start + end - offset)
            found += [source._replace(start=first, end=last)] if first < last else []
            offset += source.end - source.start
    return traced(text[start:end], tuple(found))


def _filled(text: str, pattern: re.Pattern[str], fill: Callable[[re.Match[str]], Value]) -> Value:
    parts, done = [], 0
    for match in pattern.finditer(text):
        parts += [_stretch(text, done, match.start()), fill(match)]
        done = match.end()
    return concatenated([*parts, _stretch(text, done, len(text))])


_FIELD = re.compile(r"\{\{|\}\}|(\$?)\{([^{}!:]*)(?:!(\w))?(?::([^{}]*))?\}")


def formatted(text: str, args: list[Value], named: Pairs) -> Value:
    positions = iter(range(len(text)))

    def fill(match: re.Match[str]) -> Value:
        if match[2] is None:
            return match[0][0]
        name = match[2] or str(next(positions))
        if match[1] and match[2] and name not in named.entries:
            return match[0]
        value = item(Items(args), int(name)) if name.isdigit() else item(named, name)
        return concatenated((match[1], shown(value, match[3] == "r", match[4] or "")))

    return _filled(text, _FIELD, fill)


def shown(value: Value, as_repr: bool, spec: Value) -> Value:
    """A value as a field of a format shows it."""

    def show(option: Value) -> Value:
        if as_repr and isinstance(option, str):
            return concatenated(("'", option, "'"))
        if spec == "":
            return option
        is_modest = isinstance(spec, str) and not re.search(r"\d{3}", spec)
        return attempt(format, option, spec) if is_known(option) and is_modest else Opaque()

    return spread(show, value)


def _percent(text: str, values: Value) -> Value:
    positions = iter(range(len(text)))
    sequence = values if isinstance(values, Items) else Items([values])

    def fill(match: re.Match[str]) -> Value:
        if match[2] == "%":
            return "%"
        value = item(values, match[1]) if match[1] else item(sequence, next(positions))
        return shown(value, match[2] == "r", match[2] if match[2][1:] else "")

    return _filled(text, _PERCENT, fill)


def _template(text: str, named: Pairs) -> Value:
    return _filled(text, _DOLLAR, lambda match: item(named, match[1] or match[2], match[0]))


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
    return (
        merged(value)
        if isinstance(value, Pairs)
        else _copy(value)
        if isinstance(value, Items)
        else value
    )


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
    "filter": lambda test, value: _filter(test, items_of(value)),
    "next": lambda value, *default: either([*items_of(value).values, *default]),
    "zip": _zip,
    "enumerate": _enumerate,
    "range": _range,
    "dict.fromkeys": lambda keys, value=None: merged(
        Items([Items([key, value]) for key in items_of(keys).values], items_of(keys).exact)
    ),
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


def _filter(test: Value, items: Items) -> Items:
    if test is None and all(map(is_plain, items.values)):
        return Items([value for value in items.values if value], items.exact)
    return Items(list(items.values), exact=False)
