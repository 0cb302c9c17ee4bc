"""Data tests. Each is a private table whose rows must meet expectations."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from lhp import names
from lhp.codes import expansion, quality, shape
from lhp.kinds.build import Build
from lhp.kinds.columns import sql_string
from lhp.kinds.expectations import DECORATORS
from lhp.model import Output

Expectation = tuple[str, str, str]
"""Its name, its condition and what a violation does."""

# With a leading zero it is a code, such as 00501, and compares as text.
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_CALL = re.compile(r"[A-Za-z_]\w*\(.*\).*|current_(date|timestamp)\b.*", re.I | re.S)
_NOT_IN_VIEW_NAME = re.compile(r"[^\w${}]")


def row_count(build: Build) -> None:
    _batch_only(build)
    first, second = map(_quoted, build.read_sources(streaming=False))
    query = (
        "SELECT\n"
        f"  (SELECT count(*) FROM {first}) AS source_count,\n"
        f"  (SELECT count(*) FROM {second}) AS target_count"
    )
    condition = f"abs(source_count - target_count) <= {build.spec['tolerance']}"
    _built_in(build, "row_count_match", condition, query=query)


def uniqueness(build: Build) -> None:
    _batch_only(build)
    source = _quoted(build.read_sources(streaming=False)[0])
    key = [name if _CALL.fullmatch(name) else _quoted(name) for name in build.spec["columns"]]
    listed = ", ".join(dict.fromkeys(key))
    conditions = [_filter(build)] if build.spec.get("filter", "").strip() else []
    conditions += [_all_given(key)] if build.spec["allow_nulls"] else []
    where = f"WHERE {' AND '.join(conditions)}\n" if conditions else ""
    query = (
        f"SELECT {listed}, count(*) AS duplicate_count\nFROM {source}\n"
        f"{where}GROUP BY {listed}\nHAVING count(*) > 1"
    )
    _built_in(build, "no_duplicates", "duplicate_count = 0", query=query)


def referential_integrity(build: Build) -> None:
    _lookup(build, "referential_integrity", "reference", "source_columns", "reference_columns")


def all_lookups_found(build: Build) -> None:
    _lookup(build, "all_lookups_found", "lookup_table", "lookup_columns", "lookup_result_columns")


def completeness(build: Build) -> None:
    columns = build.spec["required_columns"]
    condition = _all_given(map(_quoted, columns))
    _built_in(build, "required_fields_complete", condition, query=_select(build, columns))


def range(build: Build) -> None:
    spec, column = build.spec, _quoted(build.spec["column"])
    bounds = {
        op: spec[key] for key, op in (("min_value", ">="), ("max_value", "<=")) if key in spec
    }
    if not bounds:
        build.fail(shape.ONE_OF, keys="'min_value', 'max_value'")
    numeric = all(_NUMBER.fullmatch(text) or _CALL.fullmatch(text) for text in bounds.values())
    numbers = [Decimal(text) for text in bounds.values() if _NUMBER.fullmatch(text)]
    if numbers != sorted(numbers):
        build.fail(quality.EMPTY_RANGE, "min_value", low=bounds[">="], high=bounds["<="])
    within = " AND ".join(f"{column} {op} {_bound(text, numeric)}" for op, text in bounds.items())
    nulls = "IS NULL OR" if spec["allow_nulls"] else "IS NOT NULL AND"
    query = _select(build, [spec["column"]])
    _built_in(build, "value_in_range", f"{column} {nulls} {within}", query=query)


def schema_match(build: Build) -> None:
    _batch_only(build)
    source = _quoted(build.read_sources(streaming=False)[0])
    reference = _reference(build, "reference")
    condition = "source_type <=> reference_type"
    _built_in(build, "schemas_match", condition, source=source, reference=reference)


def custom_sql(build: Build) -> None:
    build.read_sources(streaming=None)
    no_rows = ("no_rows", "false", build.spec["on_violation"])
    _declare(build, _own_expectations(build) or [no_rows], query=build.sql())


def custom_expectations(build: Build) -> None:
    _declare(build, _own_expectations(build), query=f"SELECT * FROM {_rows(build)}")


def _built_in(build: Build, name: str, condition: str, **values: Any) -> None:
    _declare(build, [(name, condition, build.spec["on_violation"])], **values)


def _declare(build: Build, expectations: list[Expectation], **values: Any) -> None:
    spec = build.spec
    target = spec.get("target") or "tmp_test_" + _NOT_IN_VIEW_NAME.sub("_", spec["name"])
    by_decorator: dict[str, dict[str, str]] = {}
    for name, condition, action in expectations:
        by_decorator.setdefault(DECORATORS[action], {})[name] = condition
    if "query" in values:
        build.template = "test/query"
    build.output = Output("temp_table", target, private=True)
    build.values.update(
        values,
        target=target,
        function=build.script.identifier(target[:80]),
        comment=spec.get("description") or f"Test: {build.kind.removeprefix('test/')}",
        expectations=by_decorator,
    )
    if "test_id" in spec and build.context.tokens.env:  # only an environment has hooks
        reported = [name for name, _, _ in expectations]
        build.extras["report"] = {"test_id": spec["test_id"], "expectations": reported}


def _own_expectations(build: Build) -> list[Expectation]:
    found: dict[str, Expectation] = {}
    for index, given in enumerate(build.spec.get("expectations", ())):
        if (name := given["name"]) in found:
            what = "the expectation"
            build.fail(expansion.DEFINED_TWICE, "expectations", index, what=what, name=name)
        action = given.get("on_violation", build.spec["on_violation"])
        found[name] = name, f"{_bracketed(given['expression'])} IS TRUE", action
    return list(found.values())


def _lookup(build: Build, name: str, table_key: str, own_key: str, other_key: str) -> None:
    own, other = (list(map(_quoted, build.spec[key])) for key in (own_key, other_key))
    if len(own) != len(other):
        build.fail(quality.UNEQUAL_KEYS, other_key, first=own_key, second=other_key)
    source, table = _rows(build), _reference(build, table_key)
    keys = ", ".join(f"{column} AS key_{n}" for n, column in enumerate(other, 1))
    match = " AND ".join(f"s.{column} = r.key_{n}" for n, column in enumerate(own, 1))
    # A key that the table holds twice must not count the source's row twice.
    query = (
        f"SELECT s.*, r.key_1 IS NOT NULL AS _key_found\nFROM {source} AS s\n"
        f"LEFT JOIN (SELECT DISTINCT {keys} FROM {table}) AS r\nON {match}"
    )
    excused = [f"{column} IS NULL" for column in own] if build.spec["allow_nulls"] else []
    _built_in(build, name, " OR ".join(["_key_found", *excused]), query=query)


def _rows(build: Build) -> str:
    """The source of a test that judges each row by itself, and so can follow a stream."""
    build.streaming = build.is_stream("batch")
    table = _quoted(build.read_sources(build.streaming)[0])
    return f"STREAM({table})" if build.streaming else table


def _batch_only(build: Build) -> None:
    if build.is_stream("batch"):
        advice = "This test needs all rows at once, so it reads a batch."
        build.report(shape.IGNORED, "readMode", key="readMode", advice=advice)


def _reference(build: Build, key: str) -> str:
    return _quoted(build.read(build.spec[key], key, streaming=False, role="table"))


def _select(build: Build, columns: list[str]) -> str:
    """The columns, or for the field of a struct the column that holds it."""
    outermost = dict.fromkeys(names.quote(names.split(column)[0]) for column in columns)
    return f"SELECT {', '.join(outermost)} FROM {_rows(build)}"


def _filter(build: Build) -> str:
    condition, start = _bracketed(build.spec["filter"]), "SELECT 1 WHERE "
    if "select" in condition.lower():
        return build.query(start + condition, ("filter",)).removeprefix(start)
    return condition


def _bound(text: str, numeric: bool) -> str:
    if _CALL.fullmatch(text):
        return text
    if not numeric:
        return sql_string(text)
    # Beside an integer Spark would read a text column as integers, and so cut 10.5 down to 10.
    return f"{text}.0" if text.lstrip("+-").isdigit() else text


def _all_given(columns: Iterable[str]) -> str:
    return " AND ".join(f"{column} IS NOT NULL" for column in columns)


def _bracketed(condition: str) -> str:
    """A comment at its end must not swallow what follows."""
    return f"({condition.strip()}\n)" if "--" in condition else f"({condition.strip()})"


@lru_cache(maxsize=4096)
def _quoted(name: str) -> str:
    return names.join(names.split(name))
