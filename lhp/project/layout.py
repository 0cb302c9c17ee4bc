"""A project: its root, its lhp.yaml, and which file is what."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lhp.codes import files as codes
from lhp.codes import shape
from lhp.diagnostics import Problem
from lhp.model import Diagnostic, Origin
from lhp.project.conform import conform
from lhp.project.files import YAML_SUFFIXES, Files
from lhp.project.site import Site

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|"}
_GLOB_PART = re.compile(r"\*\*/?|\[[^\]\[\\]+\]|.")
_INSTANCE_KEY = re.compile(r"""^[^#\n]*\buse_blueprint["']? *:|^blueprint *:""", re.M)


def find_root(start: Path) -> Path:
    for folder in (start, *start.parents):
        if Files(folder).find_yaml("lhp"):
            return folder
    raise Problem(codes.NO_PROJECT(None, folder=start))


def glob_pattern(pattern: str, star: str = _GLOB["*"]) -> re.Pattern[str]:
    """A pattern in which `**` crosses folders, and by default `*` stays within one."""
    parts = _GLOB_PART.findall(pattern.replace("\\", "/").removeprefix("./"))
    choices = "," in parts and parts.count("{") == parts.count("}") == 1
    wild = {k: v for k, v in _GLOB.items() if choices or k not in "{},"} | {"*": star}
    regex = (wild.get(p) or (p.replace("[!", "[^") if len(p) > 2 else re.escape(p)) for p in parts)
    try:
        return re.compile("".join(regex))
    except re.error:
        return re.compile(re.escape(pattern))


@dataclass
class Project:
    files: Files
    config: dict[str, Any]
    """lhp.yaml, with its tokens still in place."""
    origin: Origin
    warnings: list[Diagnostic]

    @classmethod
    def load(cls, root: Path) -> Project:
        files = Files(root)
        warnings: list[Diagnostic] = []
        data, origin = files.document(files.find_yaml("lhp") or "lhp.yaml")
        return cls(files, conform(Site(data, origin), "project", warnings), origin, warnings)

    @property
    def name(self) -> str:
        return str(self.config.get("name") or self.files.root.name)

    @cached_property
    def environments(self) -> dict[str, str]:
        """The substitutions file of each environment."""
        return {
            name: path for name, path in self._by_name("substitutions").items() if "/" not in name
        }

    @cached_property
    def template_files(self) -> dict[str, str]:
        return self._by_name("templates")

    def _by_name(self, folder: str) -> dict[str, str]:
        """The YAML files by their path in a folder, without the extension."""
        files: dict[str, str] = {}
        for path in self.files.walk(folder, YAML_SUFFIXES):
            name = path.removeprefix(f"{folder}/").rpartition(".")[0]
            if files.setdefault(name, path) != path:
                advice = f"{files[name]} is read instead. Keep one of the two."
                self.warnings.append(shape.IGNORED(Origin(path, line=1), key=path, advice=advice))
        return files

    @cached_property
    def bundle_file(self) -> str | None:
        return self.files.find_yaml("databricks")

    @cached_property
    def blueprint_files(self) -> list[str]:
        if "blueprint_include" not in self.config:
            return self.files.walk("blueprints", YAML_SUFFIXES)
        return self._matching("blueprint_include")

    @cached_property
    def flowgroup_files(self) -> list[str]:
        """The files that hold flowgroups or instances of blueprints."""
        everything = self.files.walk("pipelines", YAML_SUFFIXES)
        found = self._included(everything) if self.config.get("include") else set(everything)
        # As in the peer, `include` selects flowgroups, and only `instance_include` instances.
        if "instance_include" in self.config:
            found = {path for path in found if not self._is_instance(path)}
            found.update(filter(self._is_instance, self._matching("instance_include")))
        elif self.blueprint_files:
            found.update(filter(self._is_instance, set(everything) - found))
        return sorted(found.difference(self.blueprint_files))

    def _included(self, paths: list[str]) -> set[str]:
        chosen: set[str] = set()
        for index, pattern in enumerate(self.config["include"]):
            is_name = not re.search(r"[/*?\[]", pattern)
            matches = _selector(f"**/{pattern}" if is_name else pattern)
            own = [path for path in paths if matches(path.removeprefix("pipelines/"))]
            if not own:
                origin = self.origin.at("include", index)
                self.warnings.append(codes.NOTHING_FOUND(origin, pattern=pattern))
            chosen.update(own)
        return chosen

    def _is_instance(self, path: str) -> bool:
        """By its text, since a file that is left out need not be valid YAML."""
        try:
            return bool(_INSTANCE_KEY.search(self.files.text(path)))
        except Problem:
            return True  # so that reading it reports the problem

    def _matching(self, key: str) -> list[str]:
        found: set[str] = set()
        for pattern in self.config[key]:
            fixed = re.split(r"[*?\[{]", pattern.removeprefix("./"))[0].rpartition("/")[0]
            found.update(filter(_selector(pattern), self.files.walk(fixed, YAML_SUFFIXES)))
        return sorted(found)


def _selector(pattern: str) -> Callable[[str], object]:
    """As in the peer, `*` crosses folders too, unless the pattern starts with `**/`."""
    return glob_pattern(pattern, _GLOB["*" if pattern.startswith("**/") else "**"]).fullmatch
