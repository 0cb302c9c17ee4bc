"""Templates: actions with parameters."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from lhp.diagnostics import Problem
from lhp.expand import jinja
from lhp.expand.parameters import bind
from lhp.model import Diagnostic, Origin
from lhp.project.site import Site, TextProblem

Render = Callable[[jinja.Scope], Any]


class Template:
    def __init__(self, name: str, site: Site, text: str) -> None:
        self.name, self.site = name, site
        self._words = frozenset(re.findall(r"\w+", text))
        actions = site.data["actions"]
        self._actions = [
            _prepare(action, site.at("actions", i)) for i, action in enumerate(actions)
        ]

    def bind(self, given: dict[str, Any], at: Origin, warnings: list[Diagnostic]) -> jinja.Scope:
        owner = f"the template '{self.name}'"
        return jinja.Scope(bind(owner, self.site, given, at, warnings, self._words))

    def render(self, scope: jinja.Scope, use: Origin) -> list[tuple[Any, Origin]]:
        """Each action, with its origin."""
        here = self.site.origin
        rendered = []
        for index, (action, render) in enumerate(
            zip(self.site.data["actions"], self._actions, strict=True)
        ):
            try:
                data = render(scope) if render else action
            except _Failure as failure:
                origin = Origin(here.file, here.document, failure.origin.path, via=use)
                raise failure.problem.at(origin) from None
            rendered.append((data, Origin(here.file, here.document, ("actions", index), via=use)))
        return rendered


class _Failure(Exception):
    def __init__(self, problem: TextProblem, origin: Origin) -> None:
        self.problem, self.origin = problem, origin


def _prepare(data: Any, origin: Origin) -> Render | None:
    """What renders the data, or None if it holds no Jinja and can be shared as it is."""
    if isinstance(data, str):
        return _prepare_text(data, origin) if jinja.has_jinja(data) else None
    if isinstance(data, list):
        items = [(item, _prepare(item, origin.at(index))) for index, item in enumerate(data)]
        if any(render for _, render in items):
            return lambda scope: [render(scope) if render else item for item, render in items]
    if isinstance(data, dict):
        entries = [
            (key, _prepare(key, origin.at(key)), item, _prepare(item, origin.at(key)))
            for key, item in data.items()
        ]
        if any(name or render for _, name, _, render in entries):
            return lambda scope: {
                str(name(scope)) if name else key: render(scope) if render else item
                for key, name, item, render in entries
            }
    return None


def _prepare_text(text: str, origin: Origin) -> Render:
    try:
        render = jinja.compiled(text)
    except TextProblem as problem:
        raise Problem(*problem.at(origin).diagnostics) from None

    def located(scope: jinja.Scope) -> Any:
        try:
            return render(scope)
        except TextProblem as problem:
            raise _Failure(problem, origin) from None

    return located
