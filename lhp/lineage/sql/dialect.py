"""The Databricks syntax that sqlglot lacks, rewritten to syntax that names the same tables.

sqlglot's compiled parser cannot be subclassed, so the dialect is extended between its tokenizer
and its parser. Only the tables matter: a rewritten query need not give the same rows.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from sqlglot.tokenizer_core import Token, TokenType

from lhp import names
from lhp.lineage.ledger import FRAME, hole
from lhp.lineage.sql.tokens import STRINGS, Cursor, Unreadable, is_name, is_value, made, placed

Arguments = Mapping[str, str]
"""The known text of `:name` markers, and of `?` markers by their number."""

_UNITS = ("SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "YEAR")
_SET_OPERATORS = ("UNION", "INTERSECT", "EXCEPT", "MINUS")
_BEFORE_RELATION = ("FROM", "JOIN", "USING")
_PIPE_PROJECTIONS = ("SELECT", "EXTEND", "SET", "DROP", "RENAME", "AGGREGATE")
_BEFORE_COLUMN = ("SELECT", ",", "AS", "GROUP BY", "ORDER BY", "PARTITION BY")
_BEFORE_OPERAND = (*_BEFORE_COLUMN, "DISTINCT", "WHERE", "ON", "AND", "OR", "WHEN", "(", "=")
# To sqlglot these open a clause or are operators. To Spark they are also columns or functions.
_ALSO_NAMES = ("WINDOW", "OFFSET", "LOCK", "GLOB", "XOR", "NOTNULL", "RETURNING", "ROLLBACK")
_MISREAD = (
    *("IDENTIFIER", "TABLE", "TABLE_CHANGES", "APPLY", "INTO"),
    *("LIVE", "SNAPSHOT", "DESCRIBE", "NOLOCK"),
)


def may_be_misread(text: str) -> bool:
    """Whether sqlglot might parse the text as it is, and yet get its tables wrong."""
    upper = text.upper()

    def has(word: str) -> bool:
        return word in upper and re.search(rf"{word}\b(?<![A-Z_]{word})", upper) is not None

    # A token that is a catalog or schema is a mere word.
    rest = re.sub(r"\$\{\w+\}(?=\w*\.)", "", text) if "${" in text else text
    has_sign = any(sign in rest for sign in ("|>", "{", "$"))
    return has_sign or any(map(has, _MISREAD)) or (has("STREAM") and has("WITH"))


def resolve_names(tokens: list[Token], text: str, arguments: Arguments) -> list[Token]:
    """Spells out each `IDENTIFIER(...)`, and makes plain words of keywords in dotted names."""
    cursor, result = Cursor(tokens), []
    markers = [index for index, word in enumerate(cursor.words) if word == "?"]
    while cursor:
        index, token = cursor.index, cursor.token
        if cursor.peek() == "IDENTIFIER" and index + 1 in cursor.closers:
            end = cursor.closers[index + 1]
            result += _spelled(cursor, index + 2, end, text, arguments, markers)
            cursor.index = end
        elif cursor.peek() == "TABLE_CHANGES" and index + 1 in cursor.closers:
            end = cursor.closers[index + 1]
            comma = next((i for i in cursor.level(index + 2) if cursor.at(i) == ","), end)
            name = _spelled(cursor, index + 2, comma, text, arguments, markers)
            result += [token, *made("((SELECT * FROM", token), *name, *made(")", token)]
            cursor.index = comma - 1
        else:
            dotted = cursor.peek(-1) == "." or (cursor.peek(1) == "." and _touch(cursor, index + 1))
            if dotted and cursor.peek() and is_name(token):
                token.token_type = TokenType.VAR
            result.append(token)
        cursor.index += 1
    return result


def _touch(cursor: Cursor, index: int) -> bool:
    return cursor.tokens[index - 1].end + 1 == cursor.tokens[index].start


def _spelled(
    cursor: Cursor, start: int, end: int, text: str, arguments: Arguments, markers: list[int]
) -> list[Token]:
    """The name that a constant expression gives, as tokens within its last string."""
    tokens, value, last = cursor.tokens, "", cursor.tokens[end - 1]
    for index in range(start, end):
        word = cursor.at(index)
        marker = str(markers.index(index)) if word == "?" else tokens[index].text
        if tokens[index].token_type in STRINGS:
            value += tokens[index].text
        elif (word == "?" or cursor.at(index - 1) == ":") and marker in arguments:
            value += arguments[marker]
        elif word not in ("||", ":", "CONCAT", "(", ",", ")"):
            source = text[tokens[start - 2].start : tokens[end].end + 1]
            return [placed(TokenType.IDENTIFIER, hole(source), tokens[start - 2])]
    result: list[Token] = []
    for part in names.split(value):
        result += [*made(".", last), placed(TokenType.IDENTIFIER, part, last)]
    leaf = result[-1]
    if last.token_type in STRINGS:
        for spelling in (f"`{leaf.text}`", leaf.text):
            if text.endswith(spelling, last.start, last.end):
                leaf.start, leaf.end = last.end - len(spelling), last.end - 1
                break
        if len(result) > 2 and text.endswith(value, last.start, last.end):
            result[1].start, result[1].end = last.end - len(value), last.end - 1
    return result[1:]


def lowered(tokens: list[Token], text: str) -> list[Token]:
    return _Lowering(tokens, text).run()


class _Lowering:
    """A rule is asked at each of its words. It edits the tokens through `replace`."""

    def __init__(self, tokens: list[Token], text: str) -> None:
        self.cursor, self.text = Cursor(tokens), text
        self.pieces = [[token] for token in tokens]

    def run(self) -> list[Token]:
        cursor = self.cursor
        for index, word in enumerate(cursor.words):
            if not self.pieces[index]:
                continue
            if is_value(cursor.tokens[index]):
                self.value(index)
            elif self.is_column(index):
                cursor.tokens[index].token_type = TokenType.VAR
            elif word in _RULES and "." not in (cursor.at(index - 1), cursor.at(index + 1)):
                _RULES[word](self, index)
        return [token for piece in self.pieces for token in piece]

    def replace(self, start: int, end: int, sql: str = "") -> None:
        end = min(end, len(self.pieces))
        self.pieces[start:end] = [[] for _ in range(start, end)]
        self.pieces[start] = made(sql, self.cursor.tokens[start])

    def is_column(self, index: int) -> bool:
        """Whether a word, be it a keyword, stands where only a name can."""
        at, word = self.cursor.at, self.cursor.words[index]
        if word in _ALSO_NAMES:
            return at(index - 1) in _BEFORE_OPERAND
        is_listed = word.isidentifier() and at(index + 1) in (",", "FROM")
        return is_listed and at(index - 1) in _BEFORE_COLUMN

    def opens_query(self, index: int) -> bool:
        """Whether only a query can stand here."""
        at = self.cursor.at
        while at(index - 1) == "(":
            index -= 1
            if at(index - 1) in ("AS", "EXISTS"):
                return True
        before = index - 1 - (at(index - 1) in ("ALL", "DISTINCT"))
        return index == 0 or (at(before) in _SET_OPERATORS and at(before - 1) != "*")

    def value(self, index: int) -> None:
        if self.opens_query(index) and self.cursor.at(index + 1) != "BY":
            self.pieces[index][:0] = made("SELECT * FROM", self.cursor.tokens[index])

    def table(self, index: int) -> None:
        """`TABLE t`, `TABLE(t)` and `TABLE(query)`, and how an argument is partitioned."""
        cursor, at = self.cursor, self.cursor.at
        if (end := cursor.closers.get(index + 1)) is not None:
            self.replace(index, index + 1)
            if not cursor.starts_query(index + 2) and at(index + 2) != "(":
                self.replace(index + 1, index + 2, "(SELECT * FROM")
        elif self.opens_query(index) or at(index - 1) in ("(", ")"):
            end = cursor.name_end(index + 1) - 1
            if at(index - 1) == "(" and at(end + 1) in (",", "PARTITION BY"):
                self.argument(index, end)
            elif end > index:
                self.replace(index, index + 1, "SELECT * FROM")
        elif at(index - 1) in (",", "=>") and at(index + 1) not in ("FROM", "AS", ","):
            end = cursor.name_end(index + 1) - 1
            self.argument(index, end)
        else:
            return
        if at(end + 1) in ("PARTITION BY", "DISTRIBUTE BY") or at(end + 2) == "SINGLE":
            last = max(cursor.level(end + 1), default=end)
            self.replace(end + 1, cursor.closers.get(last, last) + 1)

    def argument(self, index: int, end: int) -> None:
        self.replace(index, index + 1, "(SELECT * FROM")
        self.pieces[end] += made(")", self.cursor.tokens[end])

    def leading_from(self, index: int) -> None:
        cursor = self.cursor
        ends = ("SELECT", "|>", *_SET_OPERATORS)
        if self.opens_query(index) or cursor.at(index - 1) == "(":
            following = (cursor.at(i) for i in cursor.level(index) if cursor.at(i) in ends)
            if next(following, "") != "SELECT" and cursor.at(index - 2) != "TRIM":
                self.replace(index, index + 1, "SELECT * FROM")

    def pipe(self, index: int) -> None:
        """Each step becomes a branch of a union, which keeps the same CTEs in sight."""
        cursor = self.cursor
        if cursor.at(index + 1) not in _PIPE_PROJECTIONS:
            self.replace(index, index + 1, f"UNION ALL SELECT * FROM {FRAME}")
            return
        self.replace(index, index + 2, "UNION ALL SELECT")
        for later in cursor.level(index + 2):
            if cursor.at(later) == "|>":
                break
            if cursor.at(later) == "GROUP BY":
                self.replace(later, later + 1, "," * (later > index + 2))

    @cached_property
    def has_cte_called_stream(self) -> bool:
        at = self.cursor.at
        named = (index for index, word in enumerate(self.cursor.words) if word == "STREAM")
        return any(at(index - 1) in ("WITH", ",") and at(index + 1) == "AS" for index in named)

    def stream(self, index: int) -> None:
        at = self.cursor.at
        if at(index + 1) != "(" and at(index + 2) not in (".", "(") and self.has_cte_called_stream:
            self.cursor.tokens[index].token_type = TokenType.VAR

    def wrapper(self, index: int) -> None:
        cursor = self.cursor
        end = cursor.closers.get(index + 1)
        if cursor.at(index - 1) in _BEFORE_RELATION and end == cursor.name_end(index + 2):
            self.replace(index, index + 1)

    def watermark(self, index: int) -> None:
        cursor, at = self.cursor, self.cursor.at
        for delay in cursor.level(index + 2):
            if at(delay) == "WATERMARK":
                break
            if (at(delay), at(delay + 1), at(delay + 2)) == ("DELAY", "OF", "INTERVAL"):
                end = delay + 4
                while at(end).removesuffix("S").endswith(_UNITS) or at(end).isdigit():
                    end += 1
                self.replace(index, end)
                break

    def options(self, index: int) -> None:
        """`t WITH (option = value)`."""
        if self.cursor.at(index + 2) == "NOLOCK":
            self.refuse(index, "NOLOCK is T-SQL")
        if (end := self.cursor.closers.get(index + 1)) is not None:
            self.replace(index, end + 1)

    def describe(self, index: int) -> None:
        """`FROM (DESCRIBE HISTORY t)`."""
        if self.cursor.at(index - 1) == "(":
            has_kind = self.cursor.at(index + 1) in ("HISTORY", "DETAIL", "EXTENDED", "TABLE")
            if has_kind or self.cursor.at(index + 2) == ".":
                self.replace(index, index + 1 + has_kind, "SELECT * FROM")

    def show(self, index: int) -> None:
        if self.cursor.at(index + 1) in ("TABLES", "VIEWS", "SCHEMAS", "DATABASES", "CATALOGS"):
            self.replace(index, self.cursor.closers.get(index - 1, index + 1), "SELECT 1")

    def version(self, index: int) -> None:
        """`t@v3` and `t@20250101000000000`."""
        if index and _touch(self.cursor, index):
            self.replace(index, index + 2)

    def recursion(self, index: int) -> None:
        if self.cursor.words[index - 1 : index + 2] == ["MAX", "RECURSION", "LEVEL"]:
            self.replace(index - 1, index + 3)

    def evolution(self, index: int) -> None:
        if self.cursor.words[index - 2 : index] == ["WITH", "SCHEMA"]:
            self.replace(index - 2, index + 1)

    def apply(self, index: int) -> None:
        if self.cursor.at(index - 1) in ("CROSS", "OUTER"):
            self.refuse(index, f"{self.cursor.at(index - 1)} APPLY is T-SQL")

    def into(self, index: int) -> None:
        if "SELECT" in self.cursor.words[:index]:
            self.refuse(index, "INTO cannot follow SELECT")

    def refuse(self, index: int, reason: str) -> None:
        raise Unreadable.near(self.text, self.cursor.tokens[index].start, reason)


_RULES: dict[str, Callable[[_Lowering, int], None]] = {
    "TABLE": _Lowering.table,
    "FROM": _Lowering.leading_from,
    "|>": _Lowering.pipe,
    "STREAM": _Lowering.stream,
    "LIVE": _Lowering.wrapper,
    "SNAPSHOT": _Lowering.wrapper,
    "WATERMARK": _Lowering.watermark,
    "WITH": _Lowering.options,
    "DESCRIBE": _Lowering.describe,
    "DESC": _Lowering.describe,
    "SHOW": _Lowering.show,
    "@": _Lowering.version,
    "RECURSION": _Lowering.recursion,
    "EVOLUTION": _Lowering.evolution,
    "APPLY": _Lowering.apply,
    "INTO": _Lowering.into,
}
