"""What SQL can reach besides tables: paths, other systems and schemas."""

from __future__ import annotations

import re

from sqlglot.tokenizer_core import TokenType

from lhp import names
from lhp.kinds.columns import sql_string
from lhp.lineage.rename import edited
from lhp.lineage.sql.tokens import Unreadable, tokenize, word
from lhp.run.access import FILES, Access, refuse

_NAMESPACE = re.compile(r"(CREATE|ALTER|DROP) (SCHEMA|DATABASE|NAMESPACE|CATALOG|VOLUME)\b")
_DEFINING = ("CREATE", "REPLACE", "INSERT", "ALTER")
_BEFORE_PATH = re.compile(
    r"(\bDIRECTORY|^(VACUUM|OPTIMIZE|DESC(RIBE)? (HISTORY|DETAIL))|\bOPTIONS \([^()]*\bPATH( =)?)$"
)


def with_local_paths(query: str, access: Access) -> str:
    """Raises `Problem` for a statement that would contact a system without leave."""
    try:
        tokens = tokenize(query)
    except Unreadable:  # Spark will say what is wrong
        return query
    words, edits = [word(token) for token in tokens], {}
    if match := _NAMESPACE.match(" ".join(words)):
        if match[1] != "CREATE":
            refuse(f"`{match[0]}`", "Change its tables one by one.")
        return "SELECT true AS done WHERE false"  # local names need none
    for index, token in enumerate(tokens[1:], 1):
        span = token.start, token.end + 1
        defines, is_text = words[0] in _DEFINING, token.token_type == TokenType.STRING
        if token.token_type == TokenType.IDENTIFIER and words[index - 1] == ".":
            if tokens[index - 2].text.lower() in FILES and "/" in token.text:
                edits[span] = names.quote(access.path(token.text))
        elif defines and words[index - 1] == "USING":
            access.check(re.split(r"[\s(;]", query[token.start :])[0].lower())
        elif is_text and defines and words[index - 1] == "LOCATION":
            edits[tokens[index - 1].start, span[1]] = ""  # the files are where lhp keeps them
        elif is_text and _BEFORE_PATH.search(" ".join(words[max(index - 40, 0) : index])):
            edits[span] = sql_string(access.path(token.text))
    return edited(query, edits)
