"""Queries that differ only in their names, as those from one template do, are parsed once.

A query's form is its text with a number in place of each name that has an underscore. Few keywords
have one, and without such a keyword a form does not parse, so that the query itself is read.
"""

from __future__ import annotations

import re
from functools import lru_cache

from msgspec.structs import replace

from lhp.lineage.findings import Lineage
from lhp.lineage.ledger import MAX_LENGTH
from lhp.lineage.sql.cells import read_text

_MARK = "lhp_"
_WORD = r"\b(?:[A-Za-z][A-Za-z0-9]*+)?_[A-Za-z0-9_]*+\b"
# A function's name may matter, as that of `cloud_files` does. A comment may follow it.
_CALL = r"`?\s*+(?:\(|/\*|--)"
_NAME = re.compile(f"{_WORD}(?!{_CALL})")
_CALLED = re.compile(f"{_WORD}(?={_CALL})")
_NUMBER = re.compile(rf"{_MARK}(\d+)")
# Scripts, notebooks and names that are computed give some words a meaning.
_NOT_A_QUERY = re.compile(r";|identifier|table_changes|immediate| magic | command -|\$\{\?", re.I)


def read_query(text: str) -> Lineage:
    if len(text) > MAX_LENGTH or _MARK in text.lower():
        return _read(text)
    marks: dict[str, str] = {}
    form = _NAME.sub(lambda name: marks.setdefault(name[0], f"{_MARK}{len(marks)}"), text)
    found, called = _read_form(form)
    folded = {name.lower() for name in marks}
    # One name would have two stand-ins if it is spelt in two ways, or is a CTE with columns.
    if found is None or len(folded) < len(marks) or folded & called:
        return _read(text)
    names = list(marks)
    references = [
        replace(reference, name=_NUMBER.sub(lambda mark: names[int(mark[1])], reference.name))
        for reference in found.references
    ]
    return replace(found, references=tuple(references))


@lru_cache(maxsize=1024)
def _read_form(form: str) -> tuple[Lineage | None, set[str]]:
    """None if the form cannot stand for its queries. Also gives the names that it has kept."""
    found = None if _NOT_A_QUERY.search(form.rstrip("; \t\n")) else _read(form)
    called = {name.lower() for name in _CALLED.findall(form)}
    return None if found is None or found.doubts else found, called


def _read(text: str) -> Lineage:
    return read_text(text)[0].lineage()
