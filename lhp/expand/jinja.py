"""Users' Jinja, run in the sandbox with undefined names as errors."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NoReturn

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from lhp.codes import expansion as codes
from lhp.project.files import MAX_FILE_BYTES
from lhp.project.site import TextProblem
from lhp.project.yaml_reader import Scalar

_ONE_EXPRESSION = re.compile(r"\{\{-?((?:(?!\}\}|\{\{).)*?)-?\}\}", re.S)


class _AsTyped(str):
    """Such as `NO` or `1.10`: shown as typed, but true, false or equal as YAML reads it."""

    value: Any

    def __bool__(self) -> bool:
        return bool(self.value)

    def __eq__(self, other: object) -> bool:
        return str(self) == other or self.value == other

    __hash__ = str.__hash__


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(v) if isinstance(v, str | list | tuple) else v for v in (left, right)]
        repeats = operator == "*" and sizes != [left, right]
        if (repeats and sizes[0] * sizes[1] > MAX_FILE_BYTES) or (
            operator == "**" and right > 1000
        ):
            _too_large()
        return super().call_binop(context, operator, left, right)


def _too_large() -> NoReturn:
    raise OverflowError("the result is past the limit of 16 MB")


_ENVIRONMENT = _Sandbox(undefined=StrictUndefined, keep_trailing_newline=True)


def has_jinja(text: str) -> bool:
    return "{{" in text or "{%" in text or ("{#" in text and "#}" in text)


def to_jinja(value: Any) -> Any:
    """A parameter as a template sees it. One that is declared but not set is empty."""
    if type(value) is str:
        return value
    if value is None:
        return Undefined()
    if isinstance(value, dict):
        return {key: item and to_jinja(item) for key, item in value.items()}
    if isinstance(value, list):
        return [item and to_jinja(item) for item in value]
    if isinstance(value.value, int | float) and str(value.value).lower() == value.lower():
        return value.value
    shown = _AsTyped(value)
    shown.value = value.value
    return shown


def _from_jinja(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _from_jinja(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_from_jinja(item) for item in value]
    if isinstance(value, _AsTyped | int | float):
        scalar = Scalar(str(value).lower() if isinstance(value, bool) else str(value))
        scalar.value = getattr(value, "value", value)
        return scalar
    if value is None or (isinstance(value, Undefined) and not value):
        return None
    return str(value)


class Scope:
    """The parameters of one use of a template."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters
        self.values = {name: to_jinja(value) for name, value in parameters.items()}


@lru_cache(maxsize=4096)
def compiled(text: str) -> Callable[[Scope], Any]:
    """What renders a text. A lone `{{ expression }}` keeps its type. Both raise `TextProblem`."""
    try:
        render = _compile(text)
    except TemplateSyntaxError as error:
        raise TextProblem(
            codes.BAD_TEMPLATE, error.lineno, reason=error.message, suggestion=""
        ) from None
    except (RecursionError, SyntaxError):
        raise TextProblem(
            codes.BAD_TEMPLATE, reason="this is nested too deeply", suggestion=""
        ) from None

    def guarded(scope: Scope) -> Any:
        try:
            return render(scope)
        except Exception as error:  # a template can raise anything
            known = f"The parameters are: {', '.join(scope.values) or 'none'}."
            raise TextProblem(
                codes.BAD_TEMPLATE, _line(error), reason=error, suggestion=known
            ) from None

    return guarded


def _compile(text: str) -> Callable[[Scope], Any]:
    tree = _ENVIRONMENT.parse(text)
    pieces = tree.body[0].nodes if [type(node) for node in tree.body] == [nodes.Output] else None  # type: ignore[attr-defined]
    if pieces and all(isinstance(piece, nodes.Name | nodes.TemplateData) for piece in pieces):
        return _interpolation(pieces)
    if lone := _ONE_EXPRESSION.fullmatch(text):
        expression = _ENVIRONMENT.compile_expression(lone[1], undefined_to_none=False)
        return lambda scope: _from_jinja(expression(scope.values))
    template = _ENVIRONMENT.from_string(tree)

    def render(scope: Scope) -> str:
        parts, size = [], 0
        for part in template.generate(scope.values):
            parts.append(part)
            if (size := size + len(part) + 1) > MAX_FILE_BYTES:
                _too_large()
        return "".join(parts)

    return render


def _interpolation(pieces: list[Any]) -> Callable[[Scope], Any]:
    """Most texts only name parameters, and need no compiled template."""
    parts = [(getattr(piece, "name", None), getattr(piece, "data", "")) for piece in pieces]

    def render(scope: Scope) -> Any:
        try:
            if len(parts) == 1 and parts[0][0]:
                return scope.parameters[parts[0][0]]
            return "".join([str(scope.values[name]) if name else text for name, text in parts])
        except KeyError as error:
            raise NameError(f"{error} is undefined") from None

    return render


def _line(error: Exception) -> int:
    line, frame = 0, error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == "<template>":
            line = frame.tb_lineno
        frame = frame.tb_next
    return line
