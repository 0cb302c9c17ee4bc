"""Users' own Python inside a generated file. Black formats what we cannot lay out ourselves."""

from __future__ import annotations

import ast
from functools import lru_cache
from typing import Any

from lhp.emit import literals
from lhp.expand.python_text import parse
from lhp.model import Call, Code


@lru_cache(maxsize=256)
def blackened(code: str) -> str:
    import black
    from black.mode import TargetVersion
    from black.parsing import InvalidInput

    mode = black.Mode(target_versions={TargetVersion.PY310})
    try:
        return black.format_str(code, mode=mode).rstrip("\n")
    except InvalidInput:  # valid Python, but newer than the target
        return code


@lru_cache(maxsize=4096)
def with_column(expression: str, column: str, use_black: bool) -> str:
    """The statement, within a function, that adds a column."""
    (node,) = parse(expression).body
    assert isinstance(node, ast.Expr)
    if (simple := _as_value(node.value)) is not None:
        return literals.layout("df = ", Call("df.withColumn", (column, simple)), 4)
    statement = f"df = df.withColumn({literals.string(column)}, {ast.unparse(node)})"
    return (
        blackened(f"def f():\n    {statement}").partition("\n    ")[2] if use_black else statement
    )


def _as_value(node: ast.expr) -> Any:
    """A name, a text or a call on such, which is what most expressions are; else None."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else None
    if isinstance(node, ast.Call):
        function, args = _as_value(node.func), tuple(map(_as_value, node.args))
        simple = isinstance(function, Code) and None not in args and not node.keywords
        return Call(function.text, args) if simple else None
    is_name = isinstance(node.value if isinstance(node, ast.Attribute) else node, ast.Name)
    return Code(ast.unparse(node)) if is_name else None


def function_body(body: str, signature: str, use_black: bool) -> str:
    """A function with this body. The lines inside its strings are not indented."""
    strings = [n for n in ast.walk(parse(body)) if isinstance(n, ast.Constant | ast.JoinedStr)]
    inside = {line for n in strings for line in range(n.lineno + 1, (n.end_lineno or 0) + 1)}
    lines = enumerate(body.split("\n"), 1)
    indented = (line if number in inside or not line else f"    {line}" for number, line in lines)
    code = "\n".join([signature, *indented]).rstrip()
    return blackened(code) if use_black else code
