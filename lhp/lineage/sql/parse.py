"""From the tokens of one query to sqlglot's tree, within bounds of depth and work."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from sqlglot import exp
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from lhp.lineage.ledger import HOLE
from lhp.lineage.sql.tokens import TOOLS, Cursor, Unreadable, is_value, made, word

MAX_DEPTH = 100
_REPAIR_TOKENS = 300_000
_OPENERS = (TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE)
_CLOSERS = (TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END)
_PREFIXES = (TokenType.NOT, TokenType.DASH, TokenType.PLUS, TokenType.TILDE, TokenType.STREAM)
_NESTING = dict.fromkeys(_OPENERS, 1) | dict.fromkeys(_CLOSERS, -1) | dict.fromkeys(_PREFIXES, 0)
_OPERAND_ENDS = (TokenType.VAR, TokenType.IDENTIFIER, TokenType.NUMBER, TokenType.STRING)
# What a value may stand for, where it cannot be a name.
_STAND_INS = ("", "1", "=", "x = 1", "INTERVAL 1 DAY", "INT", "WHEN MATCHED THEN DELETE")


def parse(tokens: list[Token], text: str) -> exp.Expr:
    if len(tokens) > MAX_DEPTH:
        _check_depth(tokens, text)
    parser = TOOLS.parser
    parser.max_nodes = 5000 + 50 * len(tokens)
    try:
        tree = parser.parse(tokens, text)[0]
    except ParseError as error:
        found = error.errors[0] if error.errors else {}
        place = (found.get("line"), found.get("col"))
        token = next((t for t in tokens if (t.line, t.col) == place), tokens[-1])
        too_much = "AST nodes" in str(error)
        reason = "the query is too complex" if too_much else f"unexpected text near {token.text!r}"
        raise Unreadable.near(text, token.start, reason) from None
    except Exception:
        # The builders of sqlglot's functions raise what they like on arguments that they dislike.
        tree = None
    if not isinstance(tree, exp.Query | exp.Values | exp.DML):
        raise Unreadable.near(text, tokens[0].start, "this is no statement that can be read")
    return tree


def _check_depth(tokens: list[Token], text: str) -> None:
    """The compiled parser does not guard its stack."""
    depth = run = 0
    for token in tokens:
        if (change := _NESTING.get(token.token_type)) is None:
            run = 0
            continue
        depth, run = max(0, depth + change), run + (change == 0)
        if depth + run > MAX_DEPTH:
            raise Unreadable.near(text, token.start, f"over {MAX_DEPTH} levels of nesting")


def parse_around_values(tokens: list[Token], text: str) -> exp.Expr:
    """Parses a query in which values stand for clauses, operators or types."""
    _refuse_hidden_joins(tokens)
    best = _attempt(tokens, text)
    budget = _REPAIR_TOKENS // len(tokens)
    while isinstance(best, Unreadable):
        # Of all repairs, the one with which the parser gets furthest.
        offset, stuck = best.offset, tokens
        for repaired in islice(_repairs(stuck, offset), budget):
            budget -= 1
            result = _attempt(repaired, text)
            if not isinstance(result, Unreadable):
                return result
            if result.offset > best.offset:
                tokens, best = repaired, result
        if tokens is stuck:
            break
    if not isinstance(best, Unreadable):
        return best
    for index, token in enumerate(tokens):
        if is_value(token) and any(t.start == best.offset for t in tokens[index : index + 2]):
            raise Unreadable(token.start, token.text, "runtime")
    raise best


def _attempt(tokens: list[Token], text: str) -> exp.Expr | Unreadable:
    try:
        return parse(tokens, text)
    except Unreadable as fault:
        return fault


def _repairs(tokens: list[Token], offset: int) -> Iterator[list[Token]]:
    values = [i for i, token in enumerate(tokens) if is_value(token) and token.start <= offset]
    cursor = Cursor(tokens)
    for index in values[:-3:-1]:
        if cursor.at(index - 1) in ("FROM", "JOIN", "USING", "STREAM", "."):
            continue
        if _is_among_ctes(cursor, index):
            raise Unreadable(tokens[index].start, tokens[index].text, "runtime")
        for stand_in in _STAND_INS:
            yield [*tokens[:index], *made(stand_in, tokens[index]), *tokens[index + 1 :]]
    yield from _without_functions(cursor, offset)


def _without_functions(cursor: Cursor, offset: int) -> Iterator[list[Token]]:
    """sqlglot knows the functions of many engines, and holds a user's own to their signatures."""
    tokens = cursor.tokens
    for opener, closer in cursor.closers.items():
        ends_here = offset in (tokens[closer].start, tokens[min(closer + 1, len(tokens) - 1)].start)
        if ends_here and opener and tokens[opener - 1].token_type == TokenType.VAR:
            name = tokens[opener - 1]
            yield [*tokens[: opener - 1], *made("udf", name), *tokens[opener:]]


def _is_among_ctes(cursor: Cursor, index: int) -> bool:
    starts = (i for i in range(index) if cursor.at(i) == "WITH")
    for start in starts:
        before = [i for i in cursor.level(start) if i <= index]
        if before[-1] == index and not any(cursor.at(i) in ("SELECT", "FROM") for i in before):
            return True
    return False


def _refuse_hidden_joins(tokens: list[Token]) -> None:
    """A value between a relation and WHERE is no filter, so it may well be a join."""
    for index, token in enumerate(tokens):
        if index and token.text.startswith(HOLE) and is_value(token):
            before, after = tokens[index - 1], "".join(map(word, tokens[index + 1 : index + 2]))
            follows_operand = before.token_type in (*_OPERAND_ENDS, TokenType.R_PAREN)
            called_join = after != "JOIN" and re.search("join|union", token.text, re.I)
            if follows_operand and (after == "WHERE" or called_join):
                raise Unreadable(token.start, token.text, "runtime")
