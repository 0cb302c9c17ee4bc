"""From a place in a string that code has built, back to the place in the code that spells it."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from itertools import accumulate

from lhp.lineage.ledger import Span
from lhp.lineage.python.values import Source, sources_of

_WORD = re.compile(r"`?\w+")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")


class Literals:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts
        self._starts: dict[str, list[int]] = {}

    def offset(self, module: str, line: int, column: int) -> int:
        """Python counts columns in bytes."""
        text = self.texts[module]
        if module not in self._starts:
            self._starts[module] = [0, *accumulate(map(len, _LINE.findall(text)))]
        start = self._starts[module][line - 1] + (line == 1 and text.startswith("\ufeff"))
        return start + len(text[start : start + column].encode()[:column].decode(errors="ignore"))

    def span(self, node: ast.expr, module: str) -> Span:
        end = self.offset(module, node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.offset(module, node.lineno, node.col_offset), end

    def call_text(self, node: ast.expr, module: str) -> str:
        """A call as written. Of a long chain, only the last link."""
        start, end = self.span(node, module)
        function = getattr(node, "func", None)
        if isinstance(function, ast.Attribute):
            name_end = self.span(function, module)[1]
            if name_end - start > 40 or function.lineno != function.end_lineno:
                start = name_end - len(function.attr)
        return self.texts[module][start:end]

    def locate(self, text: str, span: Span) -> tuple[Source, Span] | None:
        """Escapes and formats shift characters, but the n-th occurrence stays the n-th."""
        word, sources = text[span[0] : span[1]], sources_of(text)
        counts = [source.literal.count(word, source.start, source.end) for source in sources]
        if not word or sum(counts) != text.count(word):
            return None
        rank = text.count(word, 0, span[0])
        for source, count in zip(sources, counts, strict=True):
            if rank < count:
                start, end = self.span(source.node, source.module)
                code = self.texts[source.module][start:end]
                places = [match.span() for match in re.finditer(re.escape(word), code)]
                if len(places) != source.literal.count(word):
                    return None
                first, last = places[rank + source.literal.count(word, 0, source.start)]
                return source, (start + first, start + last)
            rank -= count
        return None

    def line(self, text: str, offset: int, module: str) -> int | None:
        word = _WORD.match(text, offset)
        found = word and self.locate(text, word.span())
        if not found or found[0].module != module:
            return None
        return self.texts[module].count("\n", 0, found[1][0]) + 1
