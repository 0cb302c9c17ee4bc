"""Says in plain words why data does not fit its schema. Imported only when it does not."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from lhp.codes import shape
from lhp.diagnostics import suggest
from lhp.model import Diagnostic, KeyPath
from lhp.project.schemas import Schema
from lhp.project.site import Site, last_key

_WANTED = {
    "string": "text",
    "array": "a list",
    "object": "a mapping",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
}


def explain(site: Site, schema: Schema, value: Any, known: list[KeyPath]) -> list[Diagnostic]:
    """One diagnostic for each place that is wrong and not `known` to be."""
    found: dict[KeyPath, Diagnostic] = {}
    for error in Draft202012Validator(schema).iter_errors(value):
        for path, diagnostic in _diagnose(site, error):
            if not any(path[: len(faulty)] == faulty for faulty in known):
                found.setdefault(path, diagnostic)
    return list(found.values())


def _diagnose(site: Site, error: ValidationError) -> Iterator[tuple[KeyPath, Diagnostic]]:
    path = tuple(error.absolute_path)
    key = last_key(path)
    schema: Any = error.schema
    value: Any = error.instance
    rule: Any = error.validator_value
    if error.validator == "required":
        for name in rule:
            if name not in value:
                about = schema["properties"][name]
                # Advice about a pattern is no help where there is no value.
                advice = "pattern" not in about and about.get("x-advice")
                advice = advice or about.get("description", "")
                yield (
                    (*path, name),
                    site.diagnose(shape.MISSING_KEY, *path, key=name, advice=advice),
                )
    elif error.validator == "enum":
        suggestion = suggest(str(value), map(str, rule))
        yield (
            path,
            site.diagnose(shape.BAD_CHOICE, *path, key=key, value=value, suggestion=suggestion),
        )
    elif error.validator == "type":
        wanted = " or ".join(_WANTED[name] for name in ([rule] if isinstance(rule, str) else rule))
        key = f"{key}[{path[-1]}]" if path and isinstance(path[-1], int) else key
        yield (
            path,
            site.diagnose(shape.WRONG_TYPE, *path, key=key, wanted=wanted, found=_found(value)),
        )
    else:
        empty = error.validator in ("minItems", "minLength", "minProperties")
        advice = "It may not be empty." if empty else schema.get("x-advice", error.message)
        yield path, site.diagnose(shape.BAD_VALUE, *path, key=key, value=value, advice=advice)


def _found(value: Any) -> str:
    if isinstance(value, dict):
        bare = len(value) == 1 and None in value.values()
        return "a mapping (quote a value that starts with a brace)" if bare else "a mapping"
    if isinstance(value, list):
        return "a list"
    return "empty" if value is None else repr(str(value)[:60])
