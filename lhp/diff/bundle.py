"""What a team's own bundle files say about the generated pipelines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from lhp.compile.result import Compilation
from lhp.diagnostics import Problem
from lhp.diff import effects
from lhp.diff.trace import Detail, digest
from lhp.model import KeyPath, Origin
from lhp.project.layout import glob_pattern
from lhp.project.resources import GENERATED_RESOURCES, own_resources, pipeline_key
from lhp.project.site import dig, merged

_VARIABLE = re.compile(r"\$\{var\.([\w-]+)[^{}]*\}")
# A deploy finds what it made before by these.
_STATE = ("bundle.name", "workspace.host", "workspace.root_path", "workspace.state_path")


class Bundle:
    def __init__(self, result: Compilation) -> None:
        self._result, self._document = result, None
        self._file = (result.options.bundle and result.project.bundle_file) or ""
        with suppress(Problem):  # the compilation reports a broken file
            self._document = self._file and result.project.files.document(self._file)[0]

    def __bool__(self) -> bool:
        return bool(self._document)

    def _path(self, *path: str) -> KeyPath:
        """A target's value beats the bundle's."""
        own = ("targets", self._result.options.env or "", *path)
        return path if dig(self._document, own) is None else own

    def origin(self, key: str) -> Origin:
        return Origin(self._file, path=self._path(*key.split(".")))

    def _filled(self, value: Any, seen: tuple[str, ...] = ()) -> Any:
        """With the value that this file gives each variable beside its name."""

        def fill(match: re.Match[str]) -> str:
            given = dig(self._document, self._path("variables", match[1]))
            if isinstance(given, dict) and given.keys() & {"default", "lookup", "description"}:
                given = given.get("default", given.get("lookup"))
            inner = match[1] in seen or self._filled(given, (*seen, match[1]))
            return f"{match[0]}={digest(inner)}"

        if isinstance(value, dict):
            return {key: self._filled(item, seen) for key, item in value.items()}
        if isinstance(value, list):
            return [self._filled(item, seen) for item in value]
        return _VARIABLE.sub(fill, value) if isinstance(value, str) else value

    @cached_property
    def _overrides(self) -> list[tuple[str, Any, Origin]]:
        return list(own_resources(self._result.project, "pipelines", self._result.options.env))

    def settings(self, pipeline: str) -> dict[str, Any]:
        """A pipeline's settings as a deploy sees them."""
        data = self._result.settings.site(pipeline).data
        for key, body, _ in self._overrides if self else ():
            if key == pipeline_key(pipeline) and isinstance(body, dict):
                data = merged(data, body)
        return dict(self._filled(data))

    def details(self) -> Iterator[Detail]:
        for key in _STATE:
            if value := self._filled(dig(self._document, self._path(*key.split(".")))):
                yield Detail(f"the bundle's `{key}`", effects.OTHER_DEPLOYMENT, digest(value), key)
        patterns = dig(self._document, ("include",))
        globs = [str(p).removeprefix("./") for p in patterns] if isinstance(patterns, list) else []
        if any(glob_pattern(g).fullmatch(f"{GENERATED_RESOURCES}/a.pipeline.yml") for g in globs):
            label = f"the bundle's `include` of {GENERATED_RESOURCES}"
            yield Detail(label, effects.HARMLESS, "", "include", effects.PIPELINES_LEFT_OUT)
