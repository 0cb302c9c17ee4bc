"""The methods and formats by which code builds strings."""

from __future__ import annotations

import re
from collections.abc import Callable

from lhp.lineage.python.containers import Keywords, attempt, item, merged
from lhp.lineage.python.values import (
    MAX_TEXT,
    Items,
    Opaque,
    Pairs,
    Text,
    Value,
    as_text,
    bounded,
    concatenated,
    has_hole,
    is_key,
    is_known,
    items_of,
    key_of,
    options,
    sources_of,
    spread,
    traced,
)

_TOKEN = re.compile(r"(\$\{[^{}]*\})")
_FIELD = re.compile(r"\{\{|\}\}|(\$?)\{([^{}!:]*)(?:!(\w))?(?::([^{}]*))?\}")
_PERCENT = re.compile(r"%(?:\((\w+)\))?([-\d.]{0,4}[sdirf%])")
_DOLLAR = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_TRIMS = ("strip", "lstrip", "rstrip", "removeprefix", "removesuffix")
_CASES = ("lower", "upper", "casefold", "title", "capitalize")
_SPLITS = ("split", "rsplit", "partition", "rpartition", "splitlines")
_TESTS = ("startswith", "endswith", "count", "find", "isdigit", "isidentifier")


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


def percent(text: str, values: Value) -> Value:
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
