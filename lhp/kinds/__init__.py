"""What is particular to each kind of action.

The kind `load/delta` is the schema `schemas/actions/load/delta.yaml`, the template
`templates/python/load/delta.py.j2` and the function `delta` in `lhp.kinds.load`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lhp.codes import shape
from lhp.diagnostics import Problem, nearest, suggest
from lhp.kinds.build import Build, Script
from lhp.model import Action
from lhp.project.conform import conform
from lhp.project.schemas import action_kinds
from lhp.project.site import Site, TextProblem, dig

if TYPE_CHECKING:
    from lhp.expand.jinja import Scope

_FAMILIES = ("load", "transform", "write", "test")
TYPE_KEYS = {
    "load": ("source", "type"),
    "transform": ("transform_type",),
    "write": ("write_target", "type"),
    "sink": ("write_target", "sink_type"),
    "test": ("test_type",),
}


def open_build(site: Site, parameters: Scope | None, script: Script) -> Build | None:
    """Checks an action against its kind's schema. A test gives None unless tests are wanted."""
    if isinstance(site.data, dict) and "use_template" in site.data:
        advice = "It belongs on the flowgroup, beside `actions`."
        raise Problem(
            site.diagnose(shape.MISPLACED_KEY, "use_template", key="use_template", advice=advice)
        )
    family = _choice(site, ("type",), _FAMILIES)
    if family == "test" and not script.context.include_tests:
        return None
    kind = _choice(site, TYPE_KEYS[family], _kinds(family))
    if kind == "sink":
        family, kind = kind, _choice(site, TYPE_KEYS[kind], _kinds(kind))
    if family != "load" and isinstance(source := site.data.get("source"), dict):
        view = source.get("view") or source.get("source") or source
        site = Site(site.data | {"source": view}, site.origin, site.tokens, site.layers)
    spec = conform(site, f"actions/{family}/{kind}", script.found)
    return Build(f"{family}/{kind}", spec, site, script, parameters)


def fill_build(build: Build) -> Action:
    """Calls the function of its kind."""
    _function(build.kind)(build)
    return build.action()


@cache
def _kinds(family: str) -> tuple[str, ...]:
    return action_kinds()[family] + (("sink",) if family == "write" else ())


@cache
def _function(kind: str) -> Callable[[Build], None]:
    family, _, name = kind.partition("/")
    function: Callable[[Build], None] = getattr(import_module(f"{__name__}.{family}"), name)
    return function


def _choice(site: Site, path: tuple[str, ...], choices: tuple[str, ...]) -> str:
    value = dig(site.data, path)
    if value is None:
        _refuse_absence(site, path, choices)
    if value in choices:
        return str(value)
    try:
        word = str(site.tokens.resolve(str(value), "setting") if site.tokens else value)
    except TextProblem as problem:
        raise problem.at(site.at(*path)) from None
    if word.strip().lower() in choices:
        return word.strip().lower()
    suggestion = suggest(word, choices)
    raise Problem(
        site.diagnose(shape.BAD_CHOICE, *path, key=path[-1], value=word, suggestion=suggestion)
    )


def _refuse_absence(site: Site, path: tuple[str, ...], choices: tuple[str, ...]) -> None:
    value: Any = site.data
    for depth, key in enumerate(path):
        if not isinstance(value, dict):
            name = path[depth - 1] if depth else "an action"
            words = {"key": name, "wanted": "a mapping", "found": repr(str(value)[:60])}
            raise Problem(site.diagnose(shape.WRONG_TYPE, *path[:depth], line=0, **words))
        if value.get(key) is None:
            if slip := nearest(key, value.keys() - {key}, cutoff=0.74):
                raise Problem(
                    site.diagnose(shape.MISTYPED_KEY, *path[:depth], slip, key=slip, match=key)
                )
            advice = suggest("", choices) if key == path[-1] else ""
            raise Problem(site.diagnose(shape.MISSING_KEY, *path[:depth], key=key, advice=advice))
        value = value[key]
