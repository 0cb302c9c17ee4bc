"""Databricks notebook source files, in which comments separate cells and hold other languages."""

from __future__ import annotations

import re

from lhp.model import Record

_MAGIC = re.compile(r"^(?:--|#) MAGIC ?", re.M)
_LANGUAGE = re.compile(r"^(?:--|#) MAGIC +%([\w-]+)", re.M)
_SEPARATOR = re.compile(r"^(?:--|#) COMMAND -{5,}[ \t\r]*$", re.M)
_COMMENT = re.compile(r"^(?:--|#)(?! MAGIC).*", re.M)


class Cell(Record, frozen=True):
    language: str
    text: str
    """The cell's code. Each character is where it is in the file, from `offset` on."""
    offset: int
    line: int
    is_magic: bool = False


def cells(text: str, language: str) -> list[Cell]:
    """Any other text is one cell."""
    if " COMMAND -" not in text and " MAGIC " not in text:
        return [Cell(language, text, 0, 1)]
    found, line = [], 1
    starts = [0, *(match.start() for match in _SEPARATOR.finditer(text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        code = text[start:end]
        bare = _COMMENT.sub(_blank, code)
        magic = _LANGUAGE.search(bare)
        if magic and not bare[: magic.start()].strip():
            bare = _MAGIC.sub(_blank, bare.replace(magic[0], _blank(magic), 1))
            found.append(Cell(magic[1].lower(), bare, start, line, is_magic=True))
        else:
            found.append(Cell(language, code, start, line))
        line += code.count("\n")
    return found


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
