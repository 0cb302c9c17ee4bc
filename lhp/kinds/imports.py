"""The imports in users' Python: which are local, and how they read once the code is copied."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from functools import lru_cache

from lhp.codes import actions
from lhp.names import MODULES_PACKAGE
from lhp.project.files import Files
from lhp.project.site import TextProblem

Import = ast.Import | ast.ImportFrom


@lru_cache(maxsize=256)
def statements(tree: ast.Module) -> tuple[Import, ...]:
    return tuple(node for node in ast.walk(tree) if isinstance(node, Import))


def _named(node: Import) -> tuple[int, list[str]]:
    """The number of leading dots, and the modules after them."""
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.Import):
        return 0, names
    return node.level, [node.module] if node.module else names


def first_parts(tree: ast.Module, depth: int) -> set[str]:
    """The first part of each import that may be local. `depth` dots lead to the import root."""
    named = map(_named, statements(tree))
    return {n.partition(".")[0] for level, names in named if level in (0, depth) for n in names}


def lost(tree: ast.Module, copied: Collection[str], files: Files) -> Iterator[Import]:
    """A main module's imports of the project's own files that are not among those copied."""
    for node in statements(tree):
        level, names = _named(node)
        paths = [n.replace(".", "/") for n in names if n.partition(".")[0] not in copied]
        ends = (".py", "/__init__.py")
        if level > 1 or any(level or files.exists(p + end) for p in paths for end in ends):
            yield node


def moved(node: Import, local: Collection[str], leaves_package: bool) -> str | None:
    """The statement with the package's name before each local module, if it needs that."""
    level, names = _named(node)
    if level > leaves_package or not any(name.partition(".")[0] in local for name in names):
        return None
    if isinstance(node, ast.ImportFrom):
        module = ".".join(filter(None, (MODULES_PACKAGE, node.module)))
        return ast.unparse(ast.ImportFrom(module, node.names, 0))
    parts = []
    for alias in node.names:
        if alias.name.partition(".")[0] not in local:
            parts.append(f"import {ast.unparse(alias)}")
        elif "." in alias.name and not alias.asname:
            raise TextProblem(actions.DOTTED_IMPORT, node.lineno, name=alias.name)
        else:
            parts.append(f"import {MODULES_PACKAGE}.{alias.name} as {alias.asname or alias.name}")
    return "; ".join(parts)
