"""A query is one statement, since one call of `spark.sql` takes no more."""

from __future__ import annotations

import re
from itertools import dropwhile, pairwise

_NOTHING = re.compile(r"(?>[\s;]+|--[^\n]*|/\*.*?\*/)*+", re.S)


def is_empty(sql: str) -> bool:
    return bool(_NOTHING.fullmatch(sql))


def second_statement(sql: str) -> int | None:
    """The line on which a second statement starts. A `BEGIN ... END` script counts as one."""
    if ";" not in sql.rstrip("; \t\n"):
        return None
    from sqlglot import TokenType

    from lhp.lineage.sql.tokens import Unreadable, tokenize, word

    end = TokenType.SEMICOLON
    try:
        tokens = list(dropwhile(lambda token: token.token_type is end, tokenize(sql)))
    except Unreadable:  # lineage reports it
        return None
    if "BEGIN" in map(word, tokens[:1] + tokens[2:3]):  # it may have a label
        return None
    starts = (b.start for a, b in pairwise(tokens) if a.token_type is end is not b.token_type)
    return next((sql.count("\n", 0, start) + 1 for start in starts), None)
