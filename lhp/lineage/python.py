"""The tables that PySpark code reads and writes."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from lhp.lineage.findings import Doubt, Entry, Lineage, Reference


def read_python(text: str, entry: Entry | None, modules: Mapping[str, str]) -> Lineage:
    references, doubts = [], []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "table" and node.args:
            name = node.args[0]
            if isinstance(name, ast.Constant) and isinstance(name.value, str):
                references.append(Reference(name.value, node.lineno))
            else:
                doubts.append(Doubt("runtime", ast.unparse(node), node.lineno))
    return Lineage(tuple(references), tuple(doubts))
