"""What all SQL statements are made of: names and queries."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct
from sqlglot import exp
from sqlglot.tokenizer_core import Token

from lhp.lineage.findings import Doubt, Reference
from lhp.lineage.ledger import HOLE, Ledger, Use, use_of
from lhp.lineage.sql import dialect
from lhp.lineage.sql.parse import parse_around_values
from lhp.lineage.sql.tokens import STRINGS, Cursor, Unreadable, is_value
from lhp.lineage.sql.tree import read_tree


class Place(Struct):
    """Where the SQL is, for what is said about it."""

    line_of: Callable[[int], int]
    module: str = ""
    expression: str = ""
    """The Python that holds the SQL, which doubts about its values show."""


class Reader:
    def __init__(
        self,
        text: str,
        ledger: Ledger,
        place: Place,
        arguments: dialect.Arguments,
        with_qualifiers: bool,
    ) -> None:
        self.text, self.ledger, self.place = text, ledger, place
        self.arguments, self.with_qualifiers = arguments, with_qualifiers
        self.uses: list[Use] = []
        self.ctes: set[str] = set()
        """Those before an INSERT or a MERGE, which all its queries see."""
        self.is_plain = not dialect.may_be_misread(text)

    def doubt(self, fault: Unreadable) -> None:
        place, expression = self.place, fault.expression
        if fault.kind == "runtime":
            expression = place.expression or _shown(expression)
        self.ledger.doubt(Doubt(fault.kind, expression, place.line_of(fault.offset), place.module))

    def fault(self, token: Token, reason: str) -> Unreadable:
        if is_value(token):
            return Unreadable(token.start, token.text, "runtime")
        return Unreadable.near(self.text, token.start, reason)

    def note(self, use: Use) -> None:
        place = self.place
        line = place.line_of(use.leaf[0])
        reference = Reference(use.name, line, use.streaming, use.written, place.module)
        if self.ledger.add(reference, place.expression or _shown(use.name)):
            self.uses.append(use)

    def tables_in(self, tree: exp.Expr) -> None:
        uses, streams = read_tree(tree, self.ctes, self.with_qualifiers)
        self.ledger.streams |= streams
        for use in uses:
            self.note(use)

    def query(self, tokens: list[Token]) -> None:
        self.tables_in(parse_around_values(dialect.lowered(tokens, self.text), self.text))

    def subqueries(self, tokens: list[Token]) -> None:
        """Reads the queries in a stretch of which nothing else matters."""
        cursor = Cursor(tokens)
        while cursor:
            index, word = cursor.index, cursor.peek()
            if word == "(" and cursor.peek(1) != "VALUES" and cursor.starts_query(index + 1):
                self.query(cursor.until(cursor.closers[index] + 1))
            elif word in ("SELECT", "WITH") and cursor.starts_query(index):
                self.query(cursor.rest())
            else:
                cursor.index += 1

    def name(self, cursor: Cursor) -> Use | None:
        cursor.take("IF NOT EXISTS", "IF EXISTS")
        if cursor and cursor.token.token_type in STRINGS:
            cursor.index += 1
            return None
        if not (tokens := cursor.until(cursor.name_end(cursor.index))):
            raise self.fault(cursor.token, "a table's name is missing")
        return use_of([(token.text, (token.start, token.end + 1)) for token in tokens[::2]])

    def table(self, cursor: Cursor, *, written: bool = False) -> None:
        if use := self.name(cursor):
            use.written = written
            self.note(use)


def _shown(name: str) -> str:
    """A name with the expressions of its holes as the user wrote them."""
    return name.replace(HOLE, "").replace("}", "") if HOLE in name else name
