"""The tables that SQL statements read and write.

The head of a statement gives its target. Every query within it goes to sqlglot, so that a command
which sqlglot does not know hides no read.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lhp.lineage.ledger import MAX_LENGTH, TOO_LONG, Ledger, Use, excerpt, name_of
from lhp.lineage.sql import dialect
from lhp.lineage.sql.parse import parse
from lhp.lineage.sql.reader import Place, Reader
from lhp.lineage.sql.tokens import STRINGS, Cursor, Unreadable, made, tokenize, word

_TABLES = ("TABLE", "VIEW", "MATERIALIZED VIEW", "STREAMING TABLE")
_WRITES = (
    *(f"{verb} {kind}" for verb in ("ALTER", "DROP", "UNDROP") for kind in _TABLES),
    *("TRUNCATE TABLE", "TRUNCATE", "RESTORE TABLE", "RESTORE", "COPY INTO", "OPTIMIZE", "VACUUM"),
    *("REORG TABLE", "REPAIR TABLE", "FSCK REPAIR TABLE", "CONVERT TO DELTA", "COMMENT ON TABLE"),
)
_READS = (
    *(f"REFRESH {kind}" for kind in _TABLES),
    *("ANALYZE TABLE", "SHOW CREATE TABLE", "SHOW PARTITIONS", "SHOW TBLPROPERTIES"),
    *("SHOW COLUMNS IN", "SHOW COLUMNS FROM"),
)
_NOT_TABLES = (
    *("CATALOG", "SCHEMA", "DATABASE", "NAMESPACE", "FUNCTION", "PROCEDURE", "VOLUME", "QUERY"),
    *("CONNECTION", "CREDENTIAL", "STORAGE", "SERVICE", "LOCATION", "SHARE", "RECIPIENT", "GROUP"),
    *("PROVIDER", "SERVER", "VARIABLE", "WIDGET", "INDEX", "POLICY", "EXTERNAL LOCATION"),
)
# These name no table, though a value in them may be a query.
_OTHERS = (
    *("ADD", "ALTER", "ANALYZE", "CACHE", "CLEAR", "CLOSE", "COMMENT", "COMMIT", "DECLARE"),
    *("DROP", "END", "FETCH", "GET", "ITERATE", "LEAVE", "LIST", "MSCK", "OPEN", "PUT"),
    *("REFRESH", "REMOVE", "RESET", "RESIGNAL", "ROLLBACK", "SET", "SHOW", "SIGNAL", "START"),
    *("SYNC", "UNCACHE", "UNSET", "UNTIL"),
)
_DML = ("INSERT", "MERGE", "UPDATE", "DELETE")
_PARSED_WHOLE = ("SELECT", "WITH", "FROM", "VALUES", "TABLE", "(", "UPDATE", "DELETE", "MERGE")
_DESCRIBED = ("HISTORY", "DETAIL", "TABLE", "EXTENDED", "FORMATTED")
_MODIFIERS = (
    *("OR", "REPLACE", "REFRESH", "GLOBAL", "TEMP", "TEMPORARY", "PRIVATE", "EXTERNAL"),
    *("FOREIGN", "STREAMING", "INCREMENTAL", "LIVE", "MATERIALIZED", "BLOOMFILTER"),
)


def read_sql(
    text: str,
    ledger: Ledger,
    place: Place,
    arguments: dialect.Arguments,
    with_qualifiers: bool = False,
) -> list[Use]:
    reader = _Statements(text, ledger, place, arguments, with_qualifiers)
    reader.script()
    return reader.uses


class _Statements(Reader):
    def script(self) -> None:
        try:
            if len(self.text) > MAX_LENGTH:
                raise Unreadable(0, TOO_LONG)
            tokens = tokenize(self.text)
        except Unreadable as fault:
            self.doubt(fault)
            return
        for statement in _statements(tokens, self.text):
            self.ctes = set()
            try:
                self.statement(statement)
            except Unreadable as fault:
                self.doubt(fault)
            except RecursionError:
                self.doubt(self.fault(statement[0], "the statement is nested too deeply"))

    def statement(self, tokens: list[Token]) -> None:
        if tree := self.plain_query(tokens):
            self.tables_in(tree)
            return
        cursor = Cursor(dialect.resolve_names(tokens, self.text, self.arguments))
        if cursor.unmatched:
            raise self.fault(cursor.tokens[cursor.unmatched[0]], "a parenthesis has no partner")
        while cursor:
            if not self.control(cursor):
                self.command(cursor)

    def plain_query(self, tokens: list[Token]) -> exp.Expr | None:
        """Most statements are queries that sqlglot reads as they are."""
        if self.is_plain and tokens[0].token_type in (TokenType.SELECT, TokenType.WITH):
            with suppress(Unreadable):
                tree = parse(tokens, self.text)
                return None if tree.key.upper() in _DML else tree
        return None

    def control(self, cursor: Cursor) -> bool:
        """Moves past one piece of a script's control flow, which a statement follows."""
        if cursor.peek(1) == ":" and cursor.peek(2) in ("BEGIN", "WHILE", "LOOP", "REPEAT", "FOR"):
            cursor.index += 2
        elif cursor.take("IF", "ELSEIF", "CASE WHEN", "CASE", "WHEN", "WHILE", "FOR"):
            self.subqueries(cursor.until(cursor.find(("THEN", "DO"))))
            if not cursor.take("THEN", "DO"):
                raise self.fault(cursor.token, "THEN or DO is missing")
        elif cursor.peek() == "DECLARE" and cursor.peek(2) == "HANDLER":
            cursor.until(cursor.find(("BEGIN", "SET", "SELECT", "CALL", "EXECUTE", *_DML)))
        elif cursor.take("EXPLAIN"):
            cursor.take("EXTENDED", "CODEGEN", "COST", "FORMATTED")
        else:
            blocks = ("BEGIN TRANSACTION", "BEGIN ATOMIC", "BEGIN NOT ATOMIC", "BEGIN")
            return bool(cursor.take(*blocks, "ELSE", "LOOP", "REPEAT"))
        return True

    def command(self, cursor: Cursor) -> None:
        first = cursor.peek()
        if first in ("WITH", "FROM") and (end := self.dml_start(cursor)):
            self.prefix(cursor.until(end))
        elif first in _PARSED_WHOLE:
            self.query(cursor.rest())
        elif cursor.take("INSERT"):
            self.insert(cursor)
        elif cursor.take("CREATE", "REPLACE"):
            self.create(cursor)
        elif cursor.take("APPLY CHANGES INTO", "AUTO CDC INTO"):
            self.table(cursor, written=True)
            self.changes(cursor)
        elif cursor.take("CACHE LAZY TABLE", "CACHE TABLE"):
            self.cache(cursor)
        elif cursor.take("EXECUTE IMMEDIATE"):
            self.immediate(cursor)
        elif first == "CALL":
            source = self.text[cursor.token.start : cursor.tokens[-1].end + 1]
            raise Unreadable(cursor.token.start, excerpt(source), "runtime")
        else:
            self.utility(cursor)
            self.subqueries(cursor.rest())

    def utility(self, cursor: Cursor) -> None:
        if cursor.take("DESCRIBE", "DESC"):
            if not (cursor.take(*_NOT_TABLES) or cursor.peek() in ("SELECT", "WITH", "(")):
                while cursor.peek(1) != "." and cursor.take(*_DESCRIBED):
                    pass
                self.table(cursor)
        elif verb := cursor.take(*_WRITES):
            if (use := self.name(cursor)) and not (verb == "DROP VIEW" and "." not in use.name):
                use.written = True
                self.note(use)
            if cursor.take("RENAME TO"):
                self.table(cursor, written=True)
            elif verb == "COPY INTO":
                cursor.rest()  # Its query reads files.
        elif verb := cursor.take("USE CATALOG", "USE", "SET CATALOG"):
            self.namespace(cursor, is_catalog=verb != "USE")
        elif cursor.take("GRANT", "REVOKE", "DENY"):
            cursor.rest()  # Here SELECT is a privilege.
        elif cursor.take(*_READS):
            self.table(cursor)
        elif cursor.peek().partition(" ")[0] not in _OTHERS:
            raise self.fault(cursor.token, f"no statement starts with {cursor.token.text!r}")

    def namespace(self, cursor: Cursor, is_catalog: bool) -> None:
        cursor.take("SCHEMA", "DATABASE", "NAMESPACE")
        is_string = cursor.token.token_type in STRINGS
        end = cursor.index + 1 if is_string else cursor.name_end(cursor.index)
        if cursor and end == len(cursor.tokens):
            name = name_of(token.text for token in cursor.rest()[::2])
            (self.ledger.use_catalog if is_catalog else self.ledger.use_schema)(name)

    def dml_start(self, cursor: Cursor) -> int:
        """Where a statement that begins with CTEs or a source turns out to write, or else 0."""
        index = cursor.find(("SELECT", *_DML))
        is_dml = cursor.at(index + 1) in ("INTO", "OVERWRITE", "WITH", "FROM")
        is_update = cursor.at(index) == "UPDATE" and cursor.at(index - 1) == ")"
        return index if cursor.at(index) in _DML and (is_dml or is_update) else 0

    def prefix(self, tokens: list[Token]) -> None:
        cursor = Cursor(tokens)
        source = cursor.find(("FROM",))
        self.query(tokens if source < len(tokens) else tokens + made("SELECT 1", tokens[-1]))
        if cursor.take("WITH RECURSIVE", "WITH"):
            starts = (i for i in cursor.level(cursor.index) if i < source)
            names = (i for i in starts if i == cursor.index or cursor.at(i - 1) == ",")
            self.ctes |= {tokens[index].text.lower() for index in names}

    def insert(self, cursor: Cursor) -> None:
        cursor.take("WITH SCHEMA EVOLUTION")
        if not cursor.take("INTO", "OVERWRITE"):
            raise self.fault(cursor.token, "INTO or OVERWRITE is missing")
        if not cursor.take("LOCAL DIRECTORY", "DIRECTORY"):
            cursor.take("TABLE")
            self.table(cursor, written=True)
        starts = [i for i in cursor.level(cursor.index) if _opens_query(cursor, i)]
        if starts and cursor.find(("REPLACE",)) < starts[0]:
            # The condition may hold subqueries, and the query may have an alias.
            starts = [index for index in starts if cursor.at(index) != "("]
            if not starts:
                return self.subqueries(cursor.rest())
        self.subqueries(cursor.until(starts[0] if starts else len(cursor.tokens)))
        inserts = (i for i in cursor.level(cursor.index) if cursor.at(i) == "INSERT")
        following = (i for i in inserts if cursor.at(i + 1) in ("INTO", "OVERWRITE"))
        end = next(following, len(cursor.tokens)) if cursor.at(0) != "INSERT" else None
        return self.body(cursor, end)

    def body(self, cursor: Cursor, end: int | None = None) -> None:
        if not cursor:
            raise self.fault(cursor.token, "a query is missing")
        self.query(cursor.rest() if end is None else cursor.until(end))

    def create(self, cursor: Cursor) -> None:
        start = cursor.index
        cursor.until(cursor.find(("TABLE", "VIEW", "FLOW", *_NOT_TABLES)))
        modifiers, kind = cursor.words[start : cursor.index], cursor.take("TABLE", "VIEW", "FLOW")
        for index in range(start, start + len(modifiers)):
            if cursor.at(index) not in _MODIFIERS:
                raise self.fault(cursor.tokens[index], "this cannot be created")
        if not kind:
            if cursor.peek() == "PROCEDURE":
                cursor.until(cursor.find(("BEGIN",)))
            else:
                self.subqueries(cursor.rest())
            return
        target = self.name(cursor)
        is_live_view = kind == "VIEW" and "LIVE" in modifiers
        is_temporary = is_live_view or "TEMP" in modifiers or "TEMPORARY" in modifiers
        is_declared = bool({"LIVE", "STREAMING", "REFRESH"} & {*modifiers})
        if target and kind != "FLOW" and not is_temporary:
            target.written = True
            self.note(target)
        try:
            self.definition(cursor, kind)
        finally:
            if target and is_temporary:
                is_global = "GLOBAL" in modifiers
                self.ledger.add_view(target.name, is_global=is_global, declared=is_declared)

    def definition(self, cursor: Cursor, kind: str) -> None:
        ends = (i for i in cursor.level(cursor.index) if _ends_options(cursor, i))
        self.subqueries(cursor.until(next(ends, len(cursor.tokens))))
        if cursor.take("LIKE", "CLONE"):
            self.table(cursor)
            self.subqueries(cursor.rest())
        elif cursor.take("FLOW"):
            if cursor.take("AUTO CDC"):
                self.changes(cursor)
            else:
                self.subqueries(cursor.rest())
        elif kind == "FLOW":
            cursor.take("AS")
            if cursor.take("INSERT INTO ONCE", "INSERT ONCE INTO"):
                self.table(cursor, written=True)
                self.subqueries(cursor.rest())
            elif cursor.take("AUTO CDC ONCE INTO"):
                self.table(cursor, written=True)
                self.changes(cursor)
        elif cursor.take("AS") or cursor:
            self.body(cursor)

    def changes(self, cursor: Cursor) -> None:
        """What follows the target of APPLY CHANGES or AUTO CDC."""
        cursor.until(cursor.find(("FROM",)))
        self.body(cursor, cursor.find(("KEYS",)))
        self.subqueries(cursor.rest())

    def cache(self, cursor: Cursor) -> None:
        use = self.name(cursor)
        cursor.until(cursor.find(("AS", "SELECT", "WITH")))
        cursor.take("AS")
        if cursor:
            self.body(cursor)
            if use:
                self.ledger.add_view(use.name)
        elif use:
            self.note(use)

    def immediate(self, cursor: Cursor) -> None:
        first = cursor.token
        pieces = [t for t in cursor.until(cursor.find(("INTO", "USING"))) if word(t) != "||"]
        if not pieces or any(token.token_type not in STRINGS for token in pieces):
            source = self.text[first.start : cursor.tokens[cursor.index - 1].end + 1]
            raise Unreadable(first.start, f"EXECUTE IMMEDIATE {excerpt(source)}", "runtime")
        sql = "".join(token.text for token in pieces)
        if is_verbatim := self.text.startswith(sql, first.start + 1):
            # With the same offsets, its names can be rewritten in place.
            sql = " " * (first.start + 1) + sql
        line = self.place.line_of(first.start)
        place = self.place if is_verbatim else Place(lambda _: line, self.place.module)
        uses = read_sql(sql, self.ledger, place, {}, self.with_qualifiers)
        self.uses += uses if is_verbatim else []
        self.subqueries(cursor.rest())


def _statements(tokens: list[Token], text: str) -> Iterator[list[Token]]:
    if ";" not in text:
        return iter([tokens] if tokens else [])
    groups = groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON)
    return (list(group) for is_separator, group in groups if not is_separator)


def _opens_query(cursor: Cursor, index: int) -> bool:
    while cursor.at(index) == "(":
        index += 1
    return cursor.starts_query(index) and cursor.at(index - 1) != "DISTINCT"


def _ends_options(cursor: Cursor, index: int) -> bool:
    if cursor.at(index) in ("SELECT", "WITH"):
        return cursor.starts_query(index)
    is_option = cursor.at(index - 1) in ("STORED", ".")
    return cursor.at(index) in ("AS", "LIKE", "CLONE", "FLOW") and not is_option
