"""Auto Loader on Spark's own file stream, whose checkpoint gives each file once.

JSON and CSV are read as text and converted afterwards, so that a value which does not fit its type
is rescued rather than lost. CSV columns are matched by each file's own header.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lhp.codes import run as codes
from lhp.diagnostics import Problem
from lhp.run.access import literal, refuse
from lhp.run.columns import column, declared, parsed, widened
from lhp.run.session import Session
from lhp.run.store import Load, digest

_FILE = "_metadata.file_path"
_FIXED = {
    "text": "value STRING",
    "binaryfile": "path STRING, modificationTime TIMESTAMP, length BIGINT, content BINARY",
}
# By default Spark passes over a file that is a week older than the newest one.
_DISCOVERY = {"recursivefilelookup": "true", "maxfileage": "100000d"}
_SURPLUS = 16
"""How many cells beyond the longest header are rescued from a CSV row."""

Types = dict[str, T.DataType]
Raw = dict[str, tuple[Column, T.DataType]]
"""Each column that the files have, with the type that it is read as."""


class Loader:
    def __init__(self, spark: Session, path: str, options: Mapping[str, str], state: Load) -> None:
        self._spark, self._path, self._state = spark, path.rstrip("/"), state
        options = {key.lower(): value for key, value in options.items()}
        self._own = {k[11:]: v for k, v in options.items() if k.startswith("cloudfiles.")}
        self._options = {k: v for k, v in options.items() if not k.startswith("cloudfiles.")}
        self._options |= _DISCOVERY
        if pattern := options.get("filenamepattern"):
            self._options["pathglobfilter"] = pattern
        for name in ("skipRows", "badRecordsPath"):
            if options.get(name.lower(), "0") != "0":
                refuse(f"the option `{name}`")
        self._format = self._own.get("format", "json").lower()
        self.files = self._list()

    def stream(self, schema: str) -> DataFrame:
        """`schema` is DDL or JSON, or else empty."""
        mode = self._own.get("schemaevolutionmode", "none" if schema else "addnewcolumns").lower()
        rescued = self._options.pop("rescueddatacolumn", self._own.get("rescueddatacolumn", ""))
        rescued = rescued or ("" if mode == "none" else "_rescued_data")
        given = self._types(schema or self._own.get("schemahints", ""))
        if self._format in _FIXED:
            return self._open(self._types(_FIXED[self._format]))
        if not schema:
            self._options.setdefault("header", "true")
        partitions = self._partitions()
        if schema and not rescued:
            types = {name: kind for name, kind in given.items() if name not in partitions}
            df, raw = self._open(types), {name: (column(name), t) for name, t in types.items()}
        else:
            self._learn(mode, list(given) if schema else [])
            df, raw = self._cells() if self._format == "csv" else self._as_found()
            df = self._only_listed(df)
        for name in partitions:
            value = F.regexp_extract(_FILE, f"/{re.escape(name)}=([^/]*)/", 1)
            # The path is a URL, in which Hive's own escapes are escaped again.
            for _ in range(2):
                value = F.url_decode(F.replace(value, F.lit("+"), F.lit("%2B")))
            raw.setdefault(name, (F.nullif(value, F.lit("")), T.StringType()))
        inferred = {} if schema else self._inferred(mode, partitions)
        spelling = {name.lower(): name for name in inferred}
        wanted = inferred | {spelling.get(name.lower(), name): t for name, t in given.items()}
        wanted.pop(rescued, None)
        if not wanted:
            folder = self._spark.access.path(self._path)
            raise Problem(codes.NO_FILES(None, path=self._path, folder=folder))
        return self._converted(df, raw, wanted, rescued)

    def _flag(self, name: str, default: str = "false") -> bool:
        return self._own.get(name, default).lower() == "true"

    def _types(self, schema: str) -> Types:
        if schema.startswith("{"):
            fields = T._parse_datatype_json_string(schema)
            assert isinstance(fields, T.StructType)
            return {field.name: field.dataType for field in fields}
        return {own.name: own.type for own in declared(self._spark, schema).values()}

    def _list(self) -> list[str]:
        reader = self._spark.read.format("binaryFile").options(**self._options)
        try:
            listing = reader.load(self._path)
            files = sorted(re.sub("^file:/+", "file:/", file) for file in listing.inputFiles())
        except AnalysisException as error:
            if error.getCondition() != "PATH_NOT_FOUND":
                raise
            listing, files = None, []
        overwrites, state = self._flag("allowoverwrites"), self._state
        if overwrites or not self._flag("includeexistingfiles", "true"):
            changed = F.unix_millis("modificationTime")
            found = [] if listing is None else listing.select(_FILE, changed).collect()
            times = {row[0]: row[1] for row in found}
            for file, time in (state.first_files or {}).items() if overwrites else ():
                if times.get(file, time) != time:
                    refuse(f"reading {unquote(file)} again", "Pass --full-refresh.")
            state.first_files = (
                times if overwrites or state.first_files is None else state.first_files
            )
        return files

    def _partitions(self) -> list[str]:
        if "partitioncolumns" in self._own:
            return re.findall(r"[^,\s]+", self._own["partitioncolumns"])
        known = set(re.findall(r"/([^/=]+)=", self._spark.access.path(self._path)))
        found = (name for file in self.files for name in re.findall(r"/([^/=]+)=[^/]*(?=/)", file))
        return [name for name in dict.fromkeys(found) if name not in known]

    def _open(self, types: Mapping[str, T.DataType]) -> DataFrame:
        schema = T.StructType([T.StructField(name, kind) for name, kind in types.items()])
        # As a glob, the path may be missing, or be one file.
        pattern = re.sub(r"(?<!\\)\w$", r"[\g<0>]", self._path)
        reader = self._spark.readStream.format(self._format).options(**self._options)
        df: DataFrame = reader.schema(schema).load(pattern)
        if not self._flag("includeexistingfiles", "true"):
            df = df.where(~F.col(_FILE).isin(list(self._state.first_files or ())))
        return df

    def _only_listed(self, df: DataFrame) -> DataFrame:
        """A later file may have other columns. Its batch fails, and so comes again."""
        said = F.concat(F.col(_FILE), F.lit(" landed as the run began. Run again to load it."))
        return df.where(F.assert_true(F.col(_FILE).isin(self.files), said).isNull())

    def _learn(self, mode: str, by_position: list[str]) -> None:
        """A column keeps the type that it was first seen with, though a struct gains fields."""
        state = self._state
        listing = digest(repr((self.files, self._options, self._own, by_position)))
        if not self.files or listing == state.listing:
            return
        infers = self._flag("infercolumntypes")
        options = self._options | {"inferschema": str(infers), "mergeschema": "true"}
        reader = self._spark.read.format(self._format).options(**options)
        state.listing, state.headers, known = listing, [], self._known()
        for files in self._by_header() if self._format == "csv" else [self.files]:
            paths = [literal(unquote(file)) for file in files]
            fields = [] if not paths else reader.load(paths).schema.fields
            found = [field.name for field in fields]
            if self._format == "csv":
                if by_position and options.get("header", "false").lower() != "true":
                    found[: len(by_position)] = by_position[: len(found)]
                state.headers.append((found, files))
            is_text = self._format == "json" and not infers
            for name, field in zip(found, fields, strict=True):
                name = next((own for own in known if own.lower() == name.lower()), name)
                kind = T.StringType() if is_text else field.dataType
                if name not in known or mode.startswith("addnewcolumns"):
                    known[name] = widened(known.get(name, kind), kind)
        state.columns = {name: kind.jsonValue() for name, kind in known.items()}
        state.first_columns = state.first_columns or list(state.columns)
        if mode == "failonnewcolumns" and (new := state.columns.keys() - state.first_columns):
            problem = f"the files of {self._path} have new columns: {', '.join(sorted(new))}"
            advice = "Remove those files, or pass --full-refresh."
            raise Problem(codes.BAD_ROWS(None, problem=problem, advice=advice))

    def _by_header(self) -> list[list[str]]:
        discovery = {k: v for k, v in self._options.items() if k in (*_DISCOVERY, "pathglobfilter")}
        lines: DataFrame = self._spark.read.options(**discovery).text(self._path)
        lines = lines.where("_metadata.file_block_start = 0 AND trim(value) <> ''")
        if comment := self._options.get("comment"):
            lines = lines.where(~F.col("value").startswith(comment))
        named = self._options.get("header", "false").lower() == "true"
        groups = defaultdict(list)
        # The line may be in any encoding.
        for file, line in sorted(lines.groupBy(_FILE).agg(F.hex(F.first("value"))).collect()):
            groups[line if named else ""].append(file)
        return list(groups.values())

    def _known(self) -> Types:
        return {n: T._parse_datatype_json_value(t) for n, t in self._state.columns.items()}

    def _inferred(self, mode: str, partitions: list[str]) -> Types:
        known = self._known()
        kept = known if mode.startswith("addnewcolumns") else self._state.first_columns
        inferred = {name: known[name] for name in kept}
        return inferred | {name: T.StringType() for name in partitions if name not in inferred}

    def _as_found(self) -> tuple[DataFrame, Raw]:
        text = T.StringType()
        types = {name: text if self._format == "json" else t for name, t in self._known().items()}
        return self._open(types or {"_": text}), {n: (column(n), t) for n, t in types.items()}

    def _cells(self) -> tuple[DataFrame, Raw]:
        """Reads CSV by position, and picks each column's cell by the header of the row's file."""
        headers = sorted(self._state.headers, key=lambda header: -len(header[1]))
        widths = {len(names) for names, _ in headers} or {1}
        is_strict = self._options.get("mode", "permissive").lower() != "permissive"
        if is_strict and len(widths) > 1:  # each row of the narrower files would be malformed
            refuse("the option `mode` on CSV files of different widths", "Leave the option out.")
        cells = [f"_c{n}" for n in range(max(widths) + (0 if is_strict else _SURPLUS))]
        self._options["enforceschema"] = "true"
        text, raw = T.StringType(), Raw()
        df = self._open(dict.fromkeys(cells, text))
        places = [
            {name.lower(): cells[n] for n, name in enumerate([*names, *cells[len(names) :]])}
            for names, _ in headers
        ]
        which = F.lit(0)
        for number, (_, files) in enumerate(headers[1:], 1):
            which = F.when(F.col(_FILE).isin(files), number).otherwise(which)
        for name in [*self._state.columns, *cells[min(widths) :]] if headers else ():
            choices = ", ".join(own.get(name.lower(), "NULL") for own in places)
            raw[name] = F.expr(f"array({choices})")[which].cast(text), text
        return df, raw

    def _converted(self, df: DataFrame, raw: Raw, wanted: Types, rescued: str) -> DataFrame:
        left = {name.lower(): (name, value, kind) for name, (value, kind) in raw.items()}
        values, lost = [], []
        for name, kind in wanted.items():
            _, found, found_kind = left.pop(name.lower(), (name, F.lit(None).cast(kind), kind))
            value = found
            if found_kind != kind:
                is_text = isinstance(found_kind, T.StringType)
                value = parsed(found, kind, self._options) if is_text else found.try_cast(kind)
                lost.append(F.when(value.isNull(), found).alias(name))
            values.append(value.alias(name))
        if rescued:
            lost += [found.alias(name) for name, found, _ in left.values()]
            kept = F.to_json(F.struct(*lost, F.col(_FILE).alias("_file_path")))
            has_any = ~kept.startswith('{"_file_path"')
            values.append(F.when(has_any, kept).alias(rescued))
        return df.select(*values)
