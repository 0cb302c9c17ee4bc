"""From SQL or Python text to the names that it reads and writes.

The functions import their parsers on first use, since those are slow to load.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from lhp.lineage.findings import SPARK, UNKNOWN, Doubt, Entry, Lineage, Reference

__all__ = ["SPARK", "UNKNOWN", "Doubt", "Entry", "Lineage", "Reference", "of_python", "of_sql"]


@lru_cache(maxsize=1024)
def of_sql(text: str) -> Lineage:
    """`${token}` and `${secret:...}` may stand anywhere; in a name they are kept as written."""
    from lhp.lineage.sql import read_sql

    return read_sql(text)


def of_python(text: str, entry: Entry | None = None, modules: Mapping[str, str] = {}) -> Lineage:
    """Without an entry the text is a script. `modules` has its local imports by dotted name."""
    from lhp.lineage.python import read_python

    return read_python(text, entry, modules)
