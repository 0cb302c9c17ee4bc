"""Whole SQL texts, be they one query or a notebook."""

from __future__ import annotations

import re
from bisect import bisect_left

from lhp.lineage import notebook
from lhp.lineage.findings import Doubt
from lhp.lineage.ledger import Ledger, Use
from lhp.lineage.sql.reader import Place
from lhp.lineage.sql.statements import read_sql


def read_cell(
    cell: notebook.Cell, ledger: Ledger, module: str = "", with_qualifiers: bool = False
) -> list[Use]:
    """Reads a cell that is not in Python."""
    if cell.language == "sql":
        breaks = [match.start() for match in re.finditer("\n", cell.text)]
        place = Place(lambda offset: cell.line + bisect_left(breaks, offset), module)
        return read_sql(cell.text, ledger, place, {}, with_qualifiers)
    if cell.language in ("scala", "r"):
        ledger.doubt(Doubt("syntax", f"a %{cell.language} cell cannot be read", cell.line, module))
    return []


def read_text(text: str, with_qualifiers: bool = False) -> tuple[Ledger, list[tuple[int, Use]]]:
    """Also gives each use in SQL, with the offset from which its spans count."""
    text = text.replace("\ufeff", " ")
    cells = notebook.cells(text, "sql")
    if any(cell.language == "python" for cell in cells):
        from lhp.lineage.python.interpreter import read_python

        run = read_python({"": text}, None, "sql", with_qualifiers)
        return run.ledger, [(offset, use) for _, offset, use in run.cell_uses]
    ledger = Ledger()
    uses = [(c.offset, use) for c in cells for use in read_cell(c, ledger, "", with_qualifiers)]
    return ledger, uses
