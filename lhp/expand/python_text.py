"""Tokens and secrets in users' Python, which otherwise keeps its layout."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from lhp.codes import expansion, files
from lhp.expand.tokens import REFERENCE, Tokens
from lhp.model import Secret, SecretText
from lhp.project.site import TextProblem

DBUTILS_IMPORT = "from databricks.sdk.runtime import dbutils"

# Python's own tokenizer cannot read code that still has `${tokens}` outside its strings.
_PIECE = re.compile(
    r"""(?P<comment>\#[^\n]*)
    | (?P<prefix>\b[rRbBuUfF]{1,2})?
      (?P<quote>'''|\"\"\"|'|") (?P<body>(?:\\.|(?!(?P=quote))[^\\])*) (?P=quote)
    | [$%]?\{[^{}\n'"]+\}""",
    re.S | re.X,
)


def parse(code: str) -> ast.Module:
    with _as_problem():
        return ast.parse(code)


@lru_cache(maxsize=256)
def check(tree: ast.Module, function: str = "") -> None:
    """Only the compiler finds some faults, such as a `return` that lost its indentation.

    Given the first line of a `function`, the code is judged as its body.
    """
    if function:
        outer: Any = ast.parse(f"{function} ...")
        outer.body[0].body, tree = tree.body, outer
    with _as_problem():
        compile(tree, "", "exec", dont_inherit=True)


@contextmanager
def _as_problem() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except SyntaxError as error:
        raise TextProblem(files.BAD_PYTHON, error.lineno or 1, reason=error.msg) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise TextProblem(files.BAD_PYTHON, 1, reason=error) from None


def substitute(code: str, tokens: Tokens, local: Mapping[str, str] | None = None) -> str:
    """The code with its tokens filled in. Secrets stay as references, for `look_up_secrets`.

    Code that has `local` tokens is a metadata expression, in which bare braces mean nothing.
    """
    if "{" not in code:
        return code
    code = _substitute(code, tokens, "$", frozenset(), local or {})
    return code if local else _substitute(code, tokens, "", _bound_in(code), {})


@lru_cache(maxsize=256)
def _bound_in(code: str) -> frozenset[str]:
    return bound_names(parse(code))


def bound_names(tree: ast.AST) -> frozenset[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "format":
            names.update(keyword.arg or "" for keyword in node.keywords)
    return frozenset(names)


def _substitute(
    code: str, tokens: Tokens, sigil: str, bound: frozenset[str], local: Mapping[str, str]
) -> str:
    def replace_piece(piece: re.Match[str]) -> str:
        prefix, quote = (piece["prefix"] or "").lower(), piece["quote"]

        def replace(match: re.Match[str]) -> str:
            name = match[2]
            is_secret = name.startswith("secret:")
            doubled = "f" in prefix and piece[0][: match.start()].endswith("{")
            if match[1] != sigil or name in bound or (doubled and not sigil):
                return match[0]
            if name in local:
                return _escaped(local[name], prefix, quote) if quote else repr(local[name])
            # In an f-string, an unknown ${name} is a dollar sign and a variable.
            may_stay = not sigil or "f" in prefix or _is_docstring(code, piece)
            if may_stay and not tokens.knows(name) and not (sigil and is_secret):
                return match[0]
            try:
                value = match[0] if is_secret else tokens.resolve(f"${{{name}}}", "free")
                if not isinstance(value, str):
                    raise TextProblem(expansion.NOT_TEXT, token=match[0])
            except TextProblem as problem:
                problem.line = code.count("\n", 0, piece.start() + match.start()) + 1
                raise
            return _escaped(value, prefix, quote) if quote else _as_code(value)

        return piece[0] if piece["comment"] else REFERENCE.sub(replace, piece[0])

    return _PIECE.sub(replace_piece, code)


def _is_docstring(code: str, piece: re.Match[str]) -> bool:
    before = code[max(0, piece.start() - 200) : piece.start()].rstrip()
    return len(piece["quote"] or "") == 3 and (not before or before.endswith(":"))


def _as_code(value: str) -> str:
    """An open token or a secret outside any string must still parse."""
    return repr(value) if "${" in value else value


def _escaped(value: str, prefix: str, quote: str) -> str:
    if "f" in prefix:
        value = value.replace("{", "{{").replace("}", "}}")
    if "r" in prefix:
        if quote in value or value.endswith("\\") or ("\n" in value and len(quote) == 1):
            raise TextProblem(files.BAD_PYTHON, reason=f"a raw string cannot hold {value!r}")
        return value
    value = value.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
    return value.replace(quote[0], "\\" + quote[0])


def look_up_secrets(code: str, tokens: Tokens) -> str:
    """The code with a lookup in place of each secret in its strings. Docstrings stay."""
    if "secret:" not in code:
        return code
    edits = []
    pending: list[ast.AST] = [parse(code)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant | ast.JoinedStr):
            if lookup := _with_lookups(node, tokens):
                edits.append((node, f"({lookup})"))
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            pending += ast.iter_child_nodes(node)
    return edited(code, edits)


def _with_lookups(node: ast.Constant | ast.JoinedStr, tokens: Tokens) -> str | None:
    terms, found = [], False
    for piece in node.values if isinstance(node, ast.JoinedStr) else [node]:
        if not isinstance(piece, ast.Constant):
            terms.append(ast.unparse(ast.JoinedStr([piece])))
        elif isinstance(piece.value, str):
            for index, text in enumerate(re.split(r"\$\{secret:([^{}\n]*)\}", piece.value)):
                if index % 2:
                    found = True
                    terms.append(_lookup(text, tokens, node.lineno))
                elif text:
                    terms.append(repr(text))
    return " + ".join(terms) if found else None


def _lookup(reference: str, tokens: Tokens, line: int) -> str:
    try:
        text: SecretText = tokens.secret(reference)
    except TextProblem as problem:
        problem.line = line
        raise
    (secret,) = text.parts
    assert isinstance(secret, Secret)
    return f"dbutils.secrets.get(scope={secret.scope!r}, key={secret.key!r})"


def edited(code: str, edits: Iterable[tuple[ast.expr | ast.stmt, str]]) -> str:
    """The code with the text of some nodes replaced."""
    data = code.encode()
    starts = [0]
    for line in data.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    for node, text in sorted(edits, key=lambda e: (e[0].lineno, e[0].col_offset), reverse=True):
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        data = data[:start] + text.encode() + data[end:]
    return data.decode()


def with_import(code: str, statement: str) -> str:
    """The module with one more import, after its docstring and any `__future__` imports."""
    body = parse(code).body
    for index, node in enumerate(body):
        is_docstring = index == 0 and isinstance(getattr(node, "value", None), ast.Constant)
        if not (is_docstring and isinstance(node, ast.Expr)) and (
            getattr(node, "module", "") != "__future__"
        ):
            line = min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
            lines = code.split("\n")
            return "\n".join([*lines[: line - 1], statement, "", *lines[line - 1 :]])
    return code
