"""Brings data into the form that its schema describes, and says why where it cannot.

One walk fills in tokens and defaults, reads each scalar as the type that its place calls for, and
judges unknown keys. The JSON Schema validator then has the last word.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from msgspec import to_builtins

from lhp.codes import expansion, shape
from lhp.diagnostics import Problem, Rule, has_errors, nearest
from lhp.model import Diagnostic, KeyPath, SecretText
from lhp.project import schemas, yaml_reader
from lhp.project.schemas import Schema
from lhp.project.site import Site, TextKind, TextProblem, last_key
from lhp.project.yaml_reader import Scalar

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SEVERAL = re.compile(r"[\w.]+(\s*,\s*[\w.]+)+")
# Misplacing these changes no data.
_HARMLESS = frozenset(
    {"description", "comment", "name", "version", "operational_metadata", "target"}
)


def conform(site: Site, schema: str, warnings: list[Diagnostic]) -> Any:
    """The site's data in the form of the named schema. Raises `Problem` with all its errors.

    A flowgroup or action whose only faults are mistyped keys is read as it was meant, so that they
    hide no other problem. Those errors go to `warnings`.
    """
    node = _root(schema)
    walk = _Walk(site, schema)
    value = node.conform(site.data, walk)
    # The validator takes no subclass of str.
    if not node.validator.is_valid(to_builtins(value, enc_hook=str) if walk.has_secret else value):
        from lhp.project.explain import explain

        walk.found += explain(site, node.schema, value, walk.faulty)
        walk.corrected.clear()
    if walk.found and has_errors([d for d in walk.found if d not in walk.corrected]):
        raise Problem(*walk.found)
    warnings += walk.found
    return value


@cache
def _root(schema: str) -> _Node:
    return _Node(schemas.load(schema), secret=False)


class _Walk:
    __slots__ = ("corrected", "faulty", "found", "has_secret", "path", "schema", "site")

    def __init__(self, site: Site, schema: str) -> None:
        self.site, self.schema = site, schema
        self.path: list[str | int] = []
        self.found: list[Diagnostic] = []
        self.faulty: list[KeyPath] = []
        self.corrected: list[Diagnostic] = []
        self.has_secret = False

    @property
    def in_flowgroup(self) -> bool:
        return self.schema.startswith(("actions/", "flowgroup"))

    @property
    def is_as_written(self) -> bool:
        """In a template or over a preset, a key without a value is a way to leave it out."""
        return not (self.site.layers or self.site.origin.via)

    def report(self, rule: Rule, *below: str, line: int = 0, **words: Any) -> None:
        self.found.append(self.site.diagnose(rule, *self.path, *below, line=line, **words))

    def refuse(self, rule: Rule, line: int = 0, /, **words: Any) -> None:
        """Reports the current value, which the validator then need not explain again."""
        self.report(rule, line=line, **words)
        self.faulty.append(tuple(self.path))


class _Node:
    """One place in a schema, prepared for quick use."""

    def __init__(self, schema: Schema, secret: bool) -> None:
        self.schema = schema
        types = schema.get("type", [])
        self.types = frozenset([types] if isinstance(types, str) else types)
        self.secret: bool = schema.get("x-secret", secret)
        self.typed: bool = schema.get("x-typed", False)
        self.choices = {str(choice).lower(): choice for choice in schema.get("enum", ())}
        self.takes_text = not self.choices and (not self.types or "string" in self.types)
        self.is_plain = self.takes_text and not self.types & {"boolean", "integer"}
        self.words = (_FLAGS if "boolean" in self.types else {}) | self.choices
        """What each fixed word stands for, by its spelling in lower case."""
        self.text: TextKind = schema.get("x-text", "name" if self.takes_text else "setting")
        if not self.types and "x-text" not in schema and not self.choices:
            self.text = "free" if self.typed else "raw"
        self.properties = {
            k: _Node(s, self.secret) for k, s in schema.get("properties", {}).items()
        }
        self.defaults = {
            key: node.schema["default"]
            for key, node in self.properties.items()
            if "default" in node.schema
        }
        self.groups = [(keys, True) for keys in schema.get("x-one-of", ())]
        self.groups += [(keys, False) for keys in schema.get("x-exclusive", ())]
        inner = schema.get("additionalProperties")
        self.others = _Node(inner, self.secret) if inner else self if self.typed else None
        self.items = _Node(schema["items"], self.secret) if "items" in schema else None

    @cached_property
    def validator(self) -> Any:
        import jsonschema_rs

        return jsonschema_rs.Draft202012Validator(self.schema)

    def conform(self, value: Any, walk: _Walk) -> Any:
        if type(value) is dict:
            return self.conform_mapping(value, walk) if self.properties or self.others else value
        if type(value) is list:
            return self.conform_list(value, walk)
        if isinstance(value, str):
            return self.conform_text(value, walk)
        if value is not None and self.types:  # computed by a template
            return self.conform_text(str(value), walk)
        return value

    def conform_list(self, value: list[Any], walk: _Walk) -> Any:
        node = self.items or (self if self.typed else None)
        if node is None:
            return value
        result = value.copy()
        for index, item in enumerate(value):
            if not (type(item) is str and node.is_plain and "{" not in item):
                walk.path.append(index)
                result[index] = node.conform(item, walk)
                walk.path.pop()
        return result

    def conform_text(self, text: str, walk: _Walk) -> Any:
        if type(text) is Scalar:
            if self.typed and not self.types:
                return text.value
            if not self.types and not self.choices:
                return text
            text = str(text)
        elif "{" in text and self.text != "raw" and walk.site.tokens:
            try:
                text = walk.site.tokens.resolve(text, (self.items or self).text)
            except TextProblem as problem:
                walk.refuse(problem.rule, problem.line, **problem.words)
                return text
            if not isinstance(text, str):
                return self.conform(text, walk)
            if type(text) is SecretText:
                walk.has_secret = True
                if not self.secret:
                    walk.refuse(expansion.EXPOSED_SECRET, key=last_key(walk.path))
        return text if self.is_plain else self.coerce(text, walk)

    def coerce(self, text: str, walk: _Walk) -> Any:
        word = text.strip().lower()
        if word in self.words:
            return self.words[word]
        if "integer" in self.types:
            with suppress(ValueError):
                return int(word)
        if self.takes_text:
            return text
        if word[:1] + word[-1:] in ("[]", "{}") and self.types & {"array", "object"}:
            with suppress(Problem):  # a list or mapping that a template wrote out as text
                return self.conform(yaml_reader.parse(text, "")[0], walk)
        if "array" in self.types:
            if "," in word and _SEVERAL.fullmatch(word):
                walk.refuse(shape.NOT_A_LIST, key=last_key(walk.path), value=text.strip())
            return [text] if word else []
        return self.conform({}, walk) if "object" in self.types and not word else text

    def conform_mapping(self, value: dict[str, Any], walk: _Walk) -> dict[str, Any]:
        result = self.defaults.copy()
        properties, path = self.properties, walk.path
        path.append("")
        for key, item in value.items():
            node = properties.get(key)
            if node is not None and type(item) is str:
                if node.is_plain and "{" not in item:
                    result[key] = item
                elif item in node.words:
                    result[key] = node.words[item]
                else:
                    path[-1] = key
                    result[key] = node.conform_text(item, walk)
                continue
            path[-1] = key
            if node is None:
                key, node = self.other_key(key, value, walk)
                if node is None:
                    continue
            if item is not None:
                result[key] = node.conform(item, walk)
            elif "x-null" in node.schema:
                result[key] = node.schema["x-null"]
            elif node is self.others and node.types == {"string"} and walk.is_as_written:
                advice = 'YAML reads this as no value. For text, write it in quotes, as in "NULL".'
                walk.report(shape.IGNORED, key=key, advice=advice)
        path.pop()
        for keys, needed in self.groups:
            given = [*filter(result.get, keys)]
            if len(given) > 1:
                first, second = map(repr, given[:2])
                advice = "Keep one of them."
                walk.report(shape.CONFLICT, given[1], first=second, second=first, advice=advice)
            elif needed and not given and not any((*path, key) in walk.faulty for key in keys):
                walk.report(shape.ONE_OF, keys=", ".join(map(repr, keys)))
        return result

    def other_key(
        self, key: str, siblings: dict[str, Any], walk: _Walk
    ) -> tuple[str, _Node | None]:
        if self.others and not self.properties:
            return str(_KEY.conform_text(key, walk)) if "{" in key else key, self.others
        if advice := self.schema.get("x-refuses", {}).get(key):
            walk.report(shape.MISPLACED_KEY, key=key, advice=advice)
        elif walk.in_flowgroup and key not in _HARMLESS and key in schemas.flowgroup_keys():
            known = ", ".join(sorted(self.properties))
            walk.report(
                shape.MISPLACED_KEY, key=key, advice=f"The keys for this place are: {known}."
            )
        elif match := (
            nearest(key, (k for k in self.properties if siblings.get(k) is None), cutoff=0.8)
            or nearest(key, self.properties, cutoff=0.85)
        ):
            walk.report(shape.MISTYPED_KEY, key=key, match=match)
            walk.faulty.append((*walk.path[:-1], match))
            if walk.in_flowgroup and siblings.get(match) is None:
                walk.corrected.append(walk.found[-1])
                return match, self.properties[match]
        elif not self.others:
            walk.report(shape.UNKNOWN_KEY, key=key)
        return key, self.others or (_PASSED if self.schema.get("x-passes") else None)


_KEY = _Node({"type": "string", "x-text": "free"}, secret=False)
_PASSED = _Node({"x-typed": True}, secret=False)
