"""Markdown in which users' text stays text."""

from __future__ import annotations

import re

from lhp.cli.report import printable

# GitHub refuses a comment of more than 65,536 characters.
MAX_CHARACTERS = 60_000

_PLAIN = re.compile(r"[A-Za-z0-9,;.()'-]*")


def code(text: str) -> str:
    """Within a code span nothing is markup, a link, a mention or an emoji."""
    text = printable(text)
    ticks = _fence(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`" if text else ""


def prose(text: str) -> str:
    """A sentence of ours that may hold names. Each word that could be markup becomes code."""
    words = []
    for word in re.findall(r"`[^`]+`[.,;:]?(?!\S)|\S+", printable(text)):
        bare = word.rstrip(".,;:")
        if re.fullmatch(r"`[^`]+`|'.+'", bare):
            word = code(bare[1:-1]) + word[len(bare) :]
        elif "." in bare or not _PLAIN.fullmatch(bare):
            word = code(bare) + word[len(bare) :]
        words.append(word)
    return " ".join(words)


def block(lines: list[str], language: str) -> str:
    text = "\n".join(lines)
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def comment(parts: list[str]) -> str:
    """As many of the parts as fit into one comment."""
    size = 0
    for count, part in enumerate(parts):
        if (size := size + len(part) + 2) > MAX_CHARACTERS:
            parts = [*parts[:count], "The rest does not fit here. Run `lhp diff` to see it all."]
            break
    return "\n\n".join(parts)
