"""Names: splitting, quoting and comparing those of tables, and the fixed ones of packages."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

# Beside a pipeline's generated code, these hold the copies of users' Python.
MODULES_PACKAGE = "custom_python_functions"
PROVIDERS_PACKAGE = "test_reporting_providers"

TOKEN = re.compile(r"\$\{[^{}]*\}")
ILLEGAL_PART = re.compile(r"[./ \x00-\x1f\x7f]|^$|^.{256}")
"""What Unity Catalog refuses as one part of a name."""

# A token's braces may hold dots, as in ${var.catalog}.
_PART = re.compile(r"((?:`(?:[^`]|``)*`|\$\{[^{}]*\}|[^.])*)\.")
_PLAIN = re.compile(r"(?!\d+$)(?:[A-Za-z0-9_]|\$\{[^{}]*\})+")


def split(name: str) -> list[str]:
    """The parts of a name, without backticks or surrounding space."""
    if name.isidentifier():
        return [name]
    parts = [part.strip() for part in _PART.findall(name + ".")]
    return [p[1:-1].replace("``", "`") if len(p) > 1 and p[0] == p[-1] == "`" else p for p in parts]


@lru_cache(maxsize=4096)
def quote(part: str) -> str:
    is_plain = (part.isascii() and part.isidentifier()) or _PLAIN.fullmatch(part)
    return part if is_plain else "`" + part.replace("`", "``") + "`"


def join(parts: Iterable[str]) -> str:
    return ".".join(map(quote, parts))


@lru_cache(maxsize=2**18)
def canonical(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    name = name.lower()
    if "`" in name or not name.isprintable() or " " in name:
        name = ".".join(split(name))
    return name[5:] if name.startswith("live.") and name.count(".") == 1 else name


def fitting(name: str, known: Collection[str]) -> list[str]:
    """The canonical names that one may stand for. A part that either leaves out may be anything."""
    if name in known:
        return [name]
    endings = (f".{name}", f"/{name}")  # a temporary table is `pipeline/name`
    return sorted(own for own in known if own.endswith(endings) or name.endswith(f".{own}"))
