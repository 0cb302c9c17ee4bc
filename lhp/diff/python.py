"""Users' Python by its meaning: layout, comments and docstrings do not count."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from lhp.diff.trace import digest
from lhp.expand import python_text
from lhp.model import Module
from lhp.project.site import TextProblem

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
# With these, code can reach a definition without naming it.
_REFLECTION = {"globals", "vars", "eval", "exec", "modules", "__dict__"}


@lru_cache(maxsize=256)
def meaning(text: str, entry: str | None = None) -> tuple[str, frozenset[str]]:
    """A digest of the code that `entry` can reach, or of all, and the words in its imports."""
    try:
        tree = python_text.parse(text)
    except TextProblem:
        return digest(text), frozenset()
    imported: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported.update(re.findall(r"\w+", ast.unparse(node)))
        elif isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_prose(statement)]
    statements = _reachable(tree.body, entry) if entry else tree.body
    return digest([ast.dump(statement) for statement in statements]), frozenset(imported)


def _is_prose(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _reachable(body: list[ast.stmt], entry: str) -> list[ast.stmt]:
    """One module often holds the functions of many actions."""
    idle: dict[object, list[ast.stmt]] = defaultdict(list)
    used = []
    for node in body:
        if isinstance(node, _DEFINITIONS) and not node.decorator_list and node.name != entry:
            idle[node.name].append(node)
        else:
            used.append(node)
    for statement in used:
        named = {getattr(n, "id", None) or getattr(n, "attr", None) for n in ast.walk(statement)}
        if named & _REFLECTION:
            return body
        used += [node for name in named for node in idle.pop(name, ())]
    return sorted(used, key=lambda node: (node.lineno, node.col_offset))


def with_imports(text: str, entry: str | None, modules: Iterable[Module]) -> str:
    """A digest of some code, and of the modules beside it that it imports."""
    own, imported = meaning(text, entry)
    waiting, found, wanted = {module.path: module.text for module in modules}, {}, set(imported)
    while paths := [p for p in waiting if p.split("/")[1].removesuffix(".py") in wanted]:
        for path in paths:
            found[path], imported = meaning(waiting.pop(path))
            wanted |= imported
    return digest(own, found)
