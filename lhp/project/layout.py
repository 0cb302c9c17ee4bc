"""A project: its root, its lhp.yaml, and which file is what."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lhp.codes import files as codes
from lhp.diagnostics import Problem
from lhp.model import Diagnostic, Origin
from lhp.project.conform import conform
from lhp.project.files import YAML_SUFFIXES, Files
from lhp.project.site import Site

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|"}
_GLOB_PART = re.compile(r"\*\*/?|\[[^\]\[\\]+\]|.")


def find_root(start: Path) -> Path:
    for folder in (start, *start.parents):
        if Files(folder).find_yaml("lhp"):
            return folder
    raise Problem(codes.NO_PROJECT(None, folder=start))


def glob_pattern(pattern: str) -> re.Pattern[str]:
    """A pattern in which `*` stays within a folder and `**` crosses folders."""
    parts = _GLOB_PART.findall(pattern.replace("\\", "/").removeprefix("./"))
    choices = "," in parts and parts.count("{") == parts.count("}") == 1
    wild = {k: v for k, v in _GLOB.items() if choices or k not in "{},"}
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
        paths = self.files.walk("substitutions", YAML_SUFFIXES)
        return {Path(path).stem: path for path in reversed(paths) if path.count("/") == 1}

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
        found = self.files.walk("pipelines", YAML_SUFFIXES)
        if self.config.get("include"):
            chosen: set[str] = set()
            for index, pattern in enumerate(self.config["include"]):
                matches = _included(pattern, found)
                if not matches:
                    origin = self.origin.at("include", index)
                    self.warnings.append(codes.NOTHING_FOUND(origin, pattern=pattern))
                chosen.update(matches)
            found = list(chosen)
        if "instance_include" in self.config:
            found += self._matching("instance_include")
        return sorted(set(found).difference(self.blueprint_files))

    def _matching(self, key: str) -> list[str]:
        found: set[str] = set()
        for pattern in self.config[key]:
            fixed = re.split(r"[*?\[{]", pattern.removeprefix("./"))[0].rpartition("/")[0]
            found.update(
                filter(glob_pattern(pattern).fullmatch, self.files.walk(fixed, YAML_SUFFIXES))
            )
        return sorted(found)


def _included(pattern: str, paths: list[str]) -> list[str]:
    """As in the peer, a pattern without a folder matches a file's name at any depth."""
    matches = glob_pattern(pattern if "/" in pattern else f"**/{pattern}").fullmatch
    return [path for path in paths if matches(path.removeprefix("pipelines/"))]
