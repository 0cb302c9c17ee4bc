"""Values as Python source, laid out as black would. Every value reaches generated code this way.

What fits stays on one line. What does not gets one item on each line and a trailing comma, which
black then leaves alone.
"""

from __future__ import annotations

import keyword
import math
import re
from datetime import date
from functools import lru_cache
from typing import Any

from lhp.model import Call, Code, Secret, SecretText

WIDTH = 88
SQL_ESCAPE = "_sql_text"


def string(text: str) -> str:
    if '"' not in text and "\\" not in text and text.isprintable():
        return f'"{text}"'
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + _escaped(text).replace(quote, "\\" + quote) + quote


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\\\")
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    )


def block_string(text: str) -> str:
    """Several lines, with their own indentation and nothing added."""
    body = "\n".join(map(_escaped, text.split("\n")))
    if '"' in body:
        body = re.sub(r'"(?=""|"?\Z)', r'\\"', body)
    return f'"""\\\n{body}"""'


def _lookup(secret: Secret) -> Call:
    call = Call("dbutils.secrets.get", (), {"scope": secret.scope, "key": secret.key})
    return Call(SQL_ESCAPE, (call,)) if secret.in_sql_string else call


def _parts(value: Any) -> tuple[str, list[tuple[str, Any]], str] | str:
    """An atom's text, or a bracket's opening, labelled items and closing."""
    if isinstance(value, Call):
        items = [("", item) for item in value.args]
        if all(map(_is_argument_name, value.kwargs)):
            items += [(f"{key}=", item) for key, item in value.kwargs.items()]
        else:
            items.append(("**", value.kwargs))
        return f"{value.function}(", items, ")"
    if isinstance(value, dict):
        return "{", [(f"{string(key)}: ", item) for key, item in value.items()], "}"
    if isinstance(value, list):
        return "[", [("", item) for item in value], "]"
    if isinstance(value, SecretText):
        pieces = [_lookup(part) if isinstance(part, Secret) else part for part in value.parts]
        return _parts(pieces[0] if len(pieces) == 1 else Call('"".join', (pieces,)))
    if isinstance(value, str):
        return string(value)
    if isinstance(value, Code):
        return value.text
    if isinstance(value, date):
        return _parts(Call(f"datetime.{type(value).__name__}.fromisoformat", (value.isoformat(),)))
    if isinstance(value, float):
        return repr(value).replace("e+", "e") if math.isfinite(value) else f'float("{value}")'
    return repr(value)


@lru_cache(maxsize=1024)
def _is_argument_name(key: str) -> bool:
    return key.isascii() and key.isidentifier() and not keyword.iskeyword(key)


def fits(line: str, room: int) -> bool:
    # Black counts some characters as two columns.
    return len(line) <= room and (line.isascii() or len(line.encode()) <= room)


def layout(prefix: str, value: Any, indent: int, suffix: str = "") -> str:
    """`prefix`, the value and `suffix`, for a line that already has its indentation."""
    parts = _parts(value)
    if isinstance(parts, str):
        return prefix + parts + suffix
    opening, items, closing = parts
    # An item that does not fit on a line of its own cannot fit on this one either.
    texts = [
        label + string(item) if type(item) is str else layout(label, item, indent + 4, ",")[:-1]
        for label, item in items
    ]
    line = prefix + opening + ", ".join(texts) + closing + suffix
    if not texts or (fits(line, WIDTH - indent) and "\n" not in line):
        return line
    margin = "\n" + " " * indent
    inner = margin + "    "
    return f"{prefix}{opening}{inner}{f',{inner}'.join(texts)},{margin}{closing}{suffix}"


def assignment(name: str, value: Any, indent: int = 4) -> str:
    line = layout(f"{name} = ", value, indent)
    atom = line[len(name) + 3 :]
    if len(line) > WIDTH - indent and "\n" not in line and fits(atom, WIDTH - indent - 4):
        return f"{name} = (\n{' ' * (indent + 4)}{atom}\n{' ' * indent})"
    return line
