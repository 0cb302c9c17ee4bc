"""Columns and their types: declared schemas, and values that arrive as text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T
from sqlglot.tokenizer_core import Token

from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.lineage.sql.tokens import Cursor, Unreadable, tokenize, word
from lhp.run.access import refuse
from lhp.run.session import Session

NESTED = (T.StructType, T.ArrayType, T.MapType)
_CLAUSES = ("NOT", "COMMENT", "GENERATED", "DEFAULT", "CONSTRAINT", "PRIMARY", "FOREIGN")
_EXACT_TIMES = {
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
}


@dataclass(frozen=True)
class Declared:
    name: str
    type: T.DataType
    nullable: bool = True
    default: str = "NULL"
    """Its value where a flow does not give it."""


def column(name: str) -> Column:
    """A column whose name may hold dots."""
    return F.col("`" + name.replace("`", "``") + "`")


def as_json(value: Column) -> Column:
    return F.to_json(value, {**_EXACT_TIMES, "ignoreNullFields": "false"})


def as_text(value: Column, kind: T.DataType) -> Column:
    """For people to read. Bytes that are not UTF-8 are shown in hexadecimal."""
    if isinstance(kind, NESTED):
        return as_json(value)
    text = value.cast("string")
    return F.coalesce(F.try_validate_utf8(text), F.concat(F.lit("0x"), F.hex(text)))


def widened(old: T.DataType, new: T.DataType) -> T.DataType:
    """A type with the fields that only `new` has, at any depth."""
    if isinstance(old, T.ArrayType) and isinstance(new, T.ArrayType):
        return T.ArrayType(widened(old.elementType, new.elementType), old.containsNull)
    if not (isinstance(old, T.StructType) and isinstance(new, T.StructType)):
        return old
    fields = {own.name.lower(): own for own in old}
    for other in new:
        own = fields.get(other.name.lower(), other)
        kind = widened(own.dataType, other.dataType)
        fields[own.name.lower()] = T.StructField(own.name, kind, own.nullable, own.metadata)
    return T.StructType(list(fields.values()))


def comparable(schema: T.StructType) -> Column:
    """The columns as one value. Spark cannot compare maps and variants."""
    return F.struct(
        *(
            F.to_json(F.struct(column(field.name).alias("v")), _EXACT_TIMES).alias(field.name)
            if any(kind in field.dataType.json() for kind in ('"map"', '"variant"'))
            else column(field.name)
            for field in schema
        )
    )


def parsed(text: Column, kind: T.DataType, options: Mapping[str, str] = {}) -> Column:
    """Text as a value, or NULL where it is not of the type. Options are in lower case."""
    formats = {key: value for key, value in options.items() if key.endswith("format")}
    if isinstance(kind, NESTED):
        return F.from_json(text, kind.json(), formats or None)
    if isinstance(kind, T.VariantType):
        return F.coalesce(F.try_parse_json(text), text.cast(kind))
    if pattern := formats.get(f"{kind.typeName().replace('_', '')}format"):
        return F.try_to_timestamp(text, F.lit(pattern)).cast(kind)
    return text.try_cast(kind)


def retyped(df: DataFrame, types: Mapping[str, Declared]) -> DataFrame:
    own = (name for name in df.columns if name.lower() in types)
    casts = {name: column(name).cast(types[name.lower()].type) for name in own}
    return df.withColumns(casts) if casts else df


def declared(spark: Session, ddl: str) -> dict[str, Declared]:
    """The columns by their names in lower case. Keys only inform on Databricks, so they go."""
    found: list[tuple[str, str, bool, str]] = []
    try:
        definitions = list(_definitions(tokenize(ddl)))
    except Unreadable as error:
        problem = f"the schema cannot be read: {error.expression}"
        raise Problem(codes.BAD_ROWS(None, problem=problem, advice="")) from None
    for tokens in definitions:
        cursor = Cursor(tokens)
        if cursor.take("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY"):
            continue
        if cursor.peek(1) == ".":
            refuse(f"a type for a field inside `{tokens[0].text}`", "Give the whole column's type.")
        cursor.index = 1
        kind = cursor.until(min(_outside_types(cursor, (*_CLAUSES, "REFERENCES", "MASK"))))
        words = [cursor.at(index) for index in cursor.level(cursor.index)]
        for feature in {"IDENTITY", "MASK"}.intersection(words):
            refuse(f"the {feature.lower()} of the column `{tokens[0].text}`")
        default = "NULL"
        cursor.until(cursor.find(("AS", "DEFAULT")))
        if cursor.take("AS", "DEFAULT"):
            default = _text(ddl, cursor.until(cursor.find(_CLAUSES)))
        found.append((tokens[0].text, _text(ddl, kind), "NOT" not in words, default))
    if not found:
        return {}
    schema = spark._parse_ddl(", ".join(f"c{n} {item[1]}" for n, item in enumerate(found)))
    assert isinstance(schema, T.StructType)
    return {
        name.lower(): Declared(name, _without_length(field.dataType), nullable, default)
        for (name, _, nullable, default), field in zip(found, schema, strict=True)
    }


def _without_length(kind: T.DataType) -> T.DataType:
    return T.StringType() if isinstance(kind, T.CharType | T.VarcharType) else kind


def _text(ddl: str, tokens: list[Token]) -> str:
    return ddl[tokens[0].start : tokens[-1].end + 1] if tokens else ""


def _definitions(tokens: list[Token]) -> Iterator[list[Token]]:
    cursor = Cursor(tokens)
    for end in list(_outside_types(cursor, (",",))):
        if definition := cursor.until(end):
            yield definition
        cursor.index += 1


def _outside_types(cursor: Cursor, words: tuple[str, ...]) -> Iterator[int]:
    """The places of some words outside parentheses and angle brackets, and then the end."""
    depth = 0
    for index in cursor.level(cursor.index):
        text = word(cursor.tokens[index])
        if not depth and text.partition(" ")[0] in words:
            yield index
        depth += text.count("<") - text.count(">")
    yield len(cursor.tokens)
