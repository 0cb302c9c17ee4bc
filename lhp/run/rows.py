"""Rows that people write by hand, in seeds and unit tests, as a DataFrame."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.model import Origin
from lhp.project.files import Files
from lhp.project.yaml_reader import Scalar, typed
from lhp.run.access import literal
from lhp.run.columns import NESTED, Declared, as_json, column, declared, parsed, retyped
from lhp.run.errors import reason
from lhp.run.session import Session

_DATE = r"\d{4}-\d\d-\d\d"
# With a leading zero, digits are a code such as 00501, and stay text.
_GUESSES: Sequence[tuple[T.DataType, str]] = (
    (T.BooleanType(), r"(?i:true|false)"),
    (T.IntegerType(), r"-?(0|[1-9]\d{0,8})"),
    (T.LongType(), r"-?(0|[1-9]\d{0,17})"),
    (T.DoubleType(), r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?"),
    (T.DateType(), _DATE),
    (T.TimestampType(), _DATE + r"([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?"),
)


@dataclass(frozen=True)
class Rows:
    """A `Scalar` is text whose type is open. Other values are None, text, lists and mappings."""

    columns: list[str]
    values: list[dict[str, Any]]
    origins: list[Origin]
    origin: Origin

    @classmethod
    def of(cls, values: list[dict[str, Any]], origins: list[Origin], origin: Origin) -> Rows:
        """As in Spark, names that differ only in case are one column."""
        spelling: dict[str, str] = {}
        values = [{spelling.setdefault(k.lower(), k): v for k, v in row.items()} for row in values]
        return cls(list(spelling.values()), values, origins, origin)


def types_of(spark: Session, ddl: str, origin: Origin) -> dict[str, Declared]:
    """A fault in the DDL is reported at `origin`."""
    try:
        return declared(spark, ddl)
    except Problem as problem:
        raise Problem(*(replace(own, origin=origin) for own in problem.diagnostics)) from None
    except PySparkException as error:
        raise _bad(origin, f"the schema cannot be read: {reason(error)}") from None


def from_file(spark: Session, files: Files, path: str, types: Mapping[str, Declared]) -> DataFrame:
    if path.lower().endswith(".parquet"):
        return retyped(spark.read.parquet(literal(path)), types)
    read = read_csv if path.lower().endswith(".csv") else _read_json
    return frame(spark, read(files.text(path), Origin(path)), types)


def read_csv(text: str, origin: Origin) -> Rows:
    """An empty cell is NULL. Spreadsheets in many countries save with semicolons."""
    first = text.lstrip().partition("\n")[0]
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=first.count), strict=True)
    try:
        lines = [(cells, origin.at(line=reader.line_num)) for cells in reader if cells]
    except csv.Error as error:
        raise _bad(origin.at(line=reader.line_num), f"this is not CSV: {error}") from None
    header = [name.strip() for name in lines[0][0]] if lines else []
    if not all(header) or len({*map(str.lower, header)}) < len(header):
        raise _bad(lines[0][1], "each column needs a name of its own")
    for cells, at in lines:
        if len(cells) != len(header):
            raise _bad(at, f"the header has {len(header)} columns, and this row {len(cells)}")
    values = [
        {name: Scalar(cell) if cell else None for name, cell in zip(header, cells, strict=True)}
        for cells, _ in lines[1:]
    ]
    return Rows(header, values, [at for _, at in lines[1:]], origin)


def _read_json(text: str, origin: Origin) -> Rows:
    """A list of objects, or one object after another."""
    values: list[Any] = []
    origins: list[Origin] = []
    for line, value in _json_values(text, origin):
        values += (more := value if isinstance(value, list) else [value])
        origins += [origin.at(line=line)] * len(more)
    for value, at in zip(values, origins, strict=True):
        if not isinstance(value, dict):
            raise _bad(at, "each row must be an object")
    return Rows.of(values, origins, origin)


def _json_values(text: str, origin: Origin) -> Iterator[tuple[int, Any]]:
    def number(digits: str) -> Scalar:
        scalar = Scalar(digits)
        scalar.value = json.loads(digits)
        return scalar

    decoder, start = json.JSONDecoder(parse_int=number, parse_float=number), re.compile(r"\S")
    line, done, end = 1, 0, 0
    while match := start.search(text, end):
        line, done = line + text.count("\n", done, match.start()), match.start()
        try:
            value, end = decoder.raw_decode(text, done)
        except json.JSONDecodeError as error:
            raise _bad(origin.at(line=error.lineno), f"this is not JSON: {error.msg}") from None
        yield line, value


def frame(spark: Session, rows: Rows, types: Mapping[str, Declared]) -> DataFrame:
    """It has the columns of `types` too. Raises `Problem` at a value that is not of its type."""
    wanted = {name.lower(): name for name in rows.columns}
    wanted = {key: own.name for key, own in types.items() if key not in wanted} | wanted
    if not wanted:
        advice = "Name them in a CSV header, or in a schema."
        raise Problem(codes.BAD_ROWS(rows.origin, problem="there are no columns", advice=advice))
    order = [wanted[key] for key in dict.fromkeys([*types, *wanted])]
    kinds = {
        name: types[name.lower()].type
        if name.lower() in types
        else _guess(spark, [row.get(name) for row in rows.values])
        for name in order
    }
    schema = T.StructType([T.StructField(name, T.StringType()) for name in order])
    texts = [[n, *(_text(row.get(name)) for name in order)] for n, row in enumerate(rows.values)]
    df = spark.createDataFrame(texts, T.StructType([T.StructField("__n", T.LongType()), *schema]))
    values = {name: parsed(column(name), kind) for name, kind in kinds.items()}
    lost = [F.when(_is_lost(column(n), v, kinds[n]), F.lit(n)) for n, v in values.items()]
    misfits: list[Any] = df.select("__n", F.coalesce(*lost).alias("c")).dropna().take(1)
    # Spark drops a nested field that is unknown or of another type, and keeps the rest.
    for name in (name for name in order if name.lower() in types):
        if isinstance(kinds[name], NESTED):
            for n, kept in df.select("__n", as_json(values[name])).collect():
                if kept and not _is_kept(rows.values[n][name], json.loads(kept)):
                    misfits.append((n, name))
    for number, name in misfits:
        value = _text(rows.values[number][name])
        problem = f"'{value}' in the column '{name}' is not of type {kinds[name].simpleString()}"
        raise _bad(rows.origins[number], problem)
    return df.select(*(value.alias(name) for name, value in values.items()))


def _is_lost(text: Column, value: Column, kind: T.DataType) -> Column:
    lost = text.isNotNull() & value.isNull()
    if isinstance(kind, T.DecimalType):  # Spark would round 1.004 to 1.00
        lost |= value.cast("double") != text.try_cast("double")
    return lost


def _is_kept(given: Any, kept: Any) -> bool:
    if isinstance(given, dict) and isinstance(kept, dict):
        return all(_is_kept(value, kept.get(key)) for key, value in given.items())
    if isinstance(given, list) and isinstance(kept, list):
        return all(map(_is_kept, given, kept))
    return given is None or kept is not None


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value if value is None else str(value)
    return json.dumps(typed(value), default=str)


def _guess(spark: Session, values: list[Any]) -> T.DataType:
    values = [value for value in values if value is not None]
    if any(isinstance(value, list | dict) for value in values):
        sample = spark.range(1).select(F.schema_of_json(F.lit(_text(values)))).collect()[0][0]
        kind = spark._parse_ddl(sample)
        assert isinstance(kind, T.ArrayType)
        return kind.elementType
    if values and all(isinstance(value, Scalar | bool) for value in values):
        for kind, pattern in _GUESSES:
            if all(re.fullmatch(pattern, str(value), re.ASCII) for value in values):
                return kind
    return T.StringType()


def _bad(origin: Origin, problem: str) -> Problem:
    return Problem(codes.BAD_ROWS(origin, problem=problem, advice=""))
