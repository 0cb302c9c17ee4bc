"""Rows that people write by hand, in seeds and unit tests, as a DataFrame."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.model import Origin
from lhp.project.files import Files
from lhp.project.yaml_reader import Scalar, typed
from lhp.run.access import literal
from lhp.run.columns import Declared, column, declared, parsed, retyped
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
        return cls(
            list(dict.fromkeys(key for row in values for key in row)), values, origins, origin
        )


def from_file(spark: Session, files: Files, path: str, ddl: str) -> DataFrame:
    types = declared(spark, ddl)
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
        raise _bad(rows.origin, "there are no columns")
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
    lost = [F.when(column(n).isNotNull() & v.isNull(), F.lit(n)) for n, v in values.items()]
    for number, name in df.select("__n", F.coalesce(*lost).alias("c")).dropna().take(1):
        value = _text(rows.values[number][name])
        problem = f"'{value}' in the column '{name}' is not of type {kinds[name].simpleString()}"
        raise _bad(rows.origins[number], problem)
    return df.select(*(value.alias(name) for name, value in values.items()))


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
