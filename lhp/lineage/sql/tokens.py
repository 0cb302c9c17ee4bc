"""Databricks SQL as tokens, each of which knows its place in the user's text."""

from __future__ import annotations

import re
import threading
from collections.abc import Collection, Iterator
from functools import cache
from typing import Literal

from sqlglot.dialects.databricks import Databricks
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from lhp.lineage.ledger import excerpt

STRINGS = frozenset((TokenType.STRING, TokenType.RAW_STRING, TokenType.NATIONAL_STRING))
_QUOTED = STRINGS | {TokenType.IDENTIFIER}

_VALUE = re.compile(r"\$\{[^{}\n'\"]*\}|\{\{ *[\w.]+ *\}\}|\{[\w.]*\}|(?<![\w$])\$[A-Za-z_]\w*")
# Letters to the tokenizer, and of the same length as what they mask, so that offsets hold.
_MASK_START, _MASK_REST = "\ue000", "\ue001"
_MASK = re.compile(f"{_MASK_START}{_MASK_REST}*")


class Lakeflow(Databricks):
    class Tokenizer(Databricks.Tokenizer):
        # sqlglot would keep all that follows such a command as one string.
        COMMANDS = set()
        RAW_STRINGS = [*Databricks.Tokenizer.RAW_STRINGS, "$$"]
        # `10d` may also be a part of a name.
        NUMERIC_LITERALS = {}


DIALECT = Lakeflow()


class _Tools(threading.local):
    """They have state, and making them takes as long as a short query does."""

    def __init__(self) -> None:
        self.tokenizer, self.parser = DIALECT.tokenizer(), DIALECT.parser()


TOOLS = _Tools()


class Unreadable(Exception):
    """A statement whose tables cannot be told."""

    def __init__(
        self, offset: int, expression: str, kind: Literal["runtime", "syntax"] = "syntax"
    ) -> None:
        self.offset, self.expression, self.kind = offset, expression, kind

    @classmethod
    def near(cls, text: str, offset: int, reason: str) -> Unreadable:
        line = text[max(text.rfind("\n", 0, offset) + 1, offset - 60) : offset + 200]
        shown = excerpt(line.partition("\n")[0])
        return cls(offset, f"{reason}, in: {shown}")


def tokenize(text: str) -> list[Token]:
    """A value such as `${token}` is a word, or a part of the word that it touches."""
    masked = text
    if "{" in text or "$" in text:
        masked = _VALUE.sub(lambda match: _MASK_START.ljust(len(match[0]), _MASK_REST), text)
    tokenizer = TOOLS.tokenizer
    try:
        tokens = tokenizer.tokenize(masked)
    except TokenError:
        done = tokenizer.tokens[-1].end + 1 if tokenizer.tokens else 0
        offset = len(text) - len(text[done:].lstrip())
        raise Unreadable.near(text, offset, "a quote or comment is not closed") from None
    if masked != text:
        for token in tokens:
            if _MASK_START in token.text:
                masks = _MASK.finditer(masked, token.start, token.end + 1)
                token.text = _unmasked(token.text, (text[m.start() : m.end()] for m in masks))
    return tokens


def _unmasked(text: str, originals: Iterator[str]) -> str:
    return _MASK.sub(lambda mask: next(originals, mask[0]), text)


def word(token: Token) -> str:
    """A keyword, a bare name or a sign, in capitals. Quoted text is no word."""
    return "" if token.token_type in _QUOTED else token.text.upper()


def is_value(token: Token) -> bool:
    """Whether the token is a value that is filled in later, and so may be any piece of SQL."""
    return token.token_type == TokenType.VAR and _VALUE.match(token.text) is not None


def is_name(token: Token) -> bool:
    first = token.text[:1]
    return token.token_type == TokenType.IDENTIFIER or (
        token.token_type not in STRINGS and (first.isalnum() or first == "_" or is_value(token))
    )


@cache
def _template(sql: str) -> list[Token]:
    return tokenize(sql)


def made(sql: str, at: Token) -> list[Token]:
    """Tokens that are not in the text. They take up no room, at the place of another."""
    return [placed(token.token_type, token.text, at) for token in _template(sql)]


def placed(kind: TokenType, text: str, at: Token) -> Token:
    return Token(kind, text, at.line, at.col, at.start, at.start - 1)


class Cursor:
    """A position in the tokens of one statement."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words = [word(token) for token in tokens]
        self.index = 0
        self.closers: dict[int, int] = {}
        self.unmatched: list[int] = []
        opened: list[int] = []
        for index, text in enumerate(self.words):
            if text == "(":
                opened.append(index)
            elif text == ")" and opened:
                self.closers[opened.pop()] = index
            elif text == ")":
                self.unmatched.append(index)
        self.unmatched += opened

    def __bool__(self) -> bool:
        return self.index < len(self.tokens)

    def at(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def peek(self, ahead: int = 0) -> str:
        return self.at(self.index + ahead)

    @property
    def token(self) -> Token:
        return self.tokens[min(self.index, len(self.tokens) - 1)]

    def take(self, *phrases: str) -> str:
        """Moves past the first phrase that comes next, and gives it."""
        for phrase in phrases:
            words = phrase.split()
            if self.words[self.index : self.index + len(words)] == words:
                self.index += len(words)
                return phrase
        return ""

    def level(self, start: int) -> Iterator[int]:
        """The indices from `start` to the end of its parentheses, less those nested deeper."""
        while start < len(self.words) and self.words[start] != ")":
            yield start
            start = self.closers.get(start, start) + 1

    def find(self, words: Collection[str]) -> int:
        """The next of some keywords outside parentheses and CASE expressions, or the end."""
        cases = 0
        for index in self.level(self.index):
            if "." in (self.at(index - 1), self.at(index + 1)):
                continue
            if not cases and self.words[index] in words:
                return index
            cases = max(0, cases + (self.words[index] == "CASE") - (self.words[index] == "END"))
        return len(self.words)

    def until(self, end: int) -> list[Token]:
        start, self.index = self.index, end
        return self.tokens[start:end]

    def rest(self) -> list[Token]:
        return self.until(len(self.tokens))

    def name_end(self, index: int) -> int:
        """The index after the dotted name that starts at `index`."""
        if index >= len(self.tokens) or not is_name(self.tokens[index]):
            return index
        while self.at(index + 1) == "." and index + 2 < len(self.tokens):
            index += 2
        return index + 1

    def starts_query(self, index: int) -> bool:
        first = self.at(index)
        if first == "WITH":
            after = self.at(index + 2)
            if after == "(":
                after = self.at(self.closers.get(index + 2, index) + 1)
            return self.at(index + 1) == "RECURSIVE" or (
                after == "AS" and self.at(index + 1) not in ("(", "METRICS")
            )
        return first in ("SELECT", "FROM", "VALUES", "TABLE") and self.at(index - 1) != "."
