"""From SQL or Python text to the names that it reads and writes.

`sql` and `python` each read one language, and note what they find in a `ledger`. The functions
here import them on first use, since their parsers are slow to load.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache

from lhp.lineage.findings import SPARK, UNKNOWN, Doubt, Entry, Lineage, Reference, Renamed

__all__ = [
    "SPARK",
    "UNKNOWN",
    "Doubt",
    "Entry",
    "Lineage",
    "Reference",
    "Renamed",
    "of_python",
    "of_sql",
    "rename_python",
    "rename_sql",
]


@lru_cache(maxsize=1024)
def of_sql(text: str) -> Lineage:
    """`${token}` and `${secret:...}` may stand anywhere; in a name they are kept as written."""
    from lhp.lineage.sql.forms import read_query

    return read_query(text)


def of_python(text: str, entry: Entry | None = None, modules: Mapping[str, str] = {}) -> Lineage:
    """Without an entry the text is a script. `modules` has its local imports by dotted name."""
    from lhp.lineage.python.interpreter import read_python

    return read_python({**modules, "": text}, entry).ledger.lineage()


def rename_sql(text: str, rename: Callable[[str], str | None]) -> str:
    """The text with the new name that `rename` gives a table, in references and before columns."""
    from lhp.lineage.rename import rename_sql

    return rename_sql(text, rename)


def rename_python(
    text: str, entry: Entry | None, modules: Mapping[str, str], rename: Callable[[str], str | None]
) -> Renamed:
    """Rewrites the string literals that spell a table's last name, and tells what is left."""
    from lhp.lineage.rename import rename_python

    return rename_python(text, entry, modules, rename)
