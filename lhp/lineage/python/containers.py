"""Looking into lists and dicts, and changing them."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable

from lhp.lineage.python.values import (
    Items,
    Opaque,
    Pairs,
    Value,
    bounded,
    either,
    is_key,
    is_known,
    is_plain,
    items_of,
    key_of,
    options,
    spread,
)

Keywords = dict[str, Value]
_RAISES = Opaque("missing")


def attempt(function: Callable[..., Value], *args: Value) -> Value:
    """What the user's code would raise is not ours to report."""
    try:
        return function(*args)
    except (TypeError, ValueError, LookupError, ArithmeticError):
        return Opaque()


def item(container: Value, key: Value, default: Value = _RAISES) -> Value:
    if isinstance(container, Pairs) and not isinstance(key, slice):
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
