"""The schemas that ship with lhp, with their references inlined.

Besides JSON Schema they use these keywords, which `conform` acts on:

x-text        how tokens work in the text: `name` (default), `free`, `sql`, `setting` or `raw`
x-secret      secrets are allowed here and below
x-typed       the value keeps the types that YAML gives it
x-null        what a key without a value stands for; otherwise it counts as absent
x-one-of      groups of keys, of which exactly one must be set
x-exclusive   groups of keys, of which at most one may be set
x-refuses     keys that are a known slip here, each with advice
x-passes      unknown keys are kept, after the warning
x-advice      what to tell someone whose value is missing or refused
"""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from typing import Any

from lhp.project import yaml_reader

Schema = dict[str, Any]


def shipped(package: str) -> str:
    """The folder of `lhp.schemas` or `lhp.templates`, in a wheel and a checkout alike."""
    return str(import_module(f"lhp.{package}").__path__[0])


@cache
def _file(name: str) -> Schema:
    with open(f"{shipped('schemas')}/{name}.yaml", encoding="utf-8") as file:
        schema: Schema = yaml_reader.typed(yaml_reader.parse(file.read(), name)[0])
    return schema


@cache
def load(reference: str) -> Schema:
    """The schema `file` or `file#definition`."""
    name, _, definition = reference.partition("#")
    whole = _file(name)
    schema: Schema = _inlined(whole["$defs"][definition] if definition else whole)
    return schema


def _inlined(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    own = {key: _inlined(item) for key, item in node.items() if key not in ("$ref", "$defs")}
    return _extended(load(node["$ref"]), own) if "$ref" in node else own


def _extended(base: Any, own: Any, key: str = "") -> Any:
    """A schema keeps the demands of the one that it refers to, at every depth."""
    if isinstance(base, dict) and isinstance(own, dict):
        return base | {k: _extended(base[k], v, k) if k in base else v for k, v in own.items()}
    if key in ("required", "x-one-of", "x-exclusive") and isinstance(base, list):
        return base + [item for item in own if item not in base]
    return own


@cache
def action_kinds() -> dict[str, tuple[str, ...]]:
    """The types in each family of actions, such as `load: (cloudfiles, delta, ...)`."""
    folder = f"{shipped('schemas')}/actions"
    return {
        family: tuple(
            sorted(name.removesuffix(".yaml") for name in os.listdir(f"{folder}/{family}"))
        )
        for family in sorted(os.listdir(folder))
    }


@cache
def flowgroup_keys() -> frozenset[str]:
    """Every key that means something somewhere in a flowgroup."""
    kinds = [
        f"actions/{family}/{kind}" for family, kinds in action_kinds().items() for kind in kinds
    ]
    keys: set[str] = set()
    pending = [load(name) for name in ("flowgroup", *kinds)]
    while pending:
        properties = pending.pop().get("properties", {})
        keys.update(properties)
        pending += properties.values()
    return frozenset(keys)
