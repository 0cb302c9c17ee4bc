"""The templates, presets and blueprints of a project, each read once."""

from __future__ import annotations

from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from lhp.codes import expansion as codes
from lhp.codes import shape
from lhp.diagnostics import Problem, collecting, nearest, suggest
from lhp.model import Diagnostic, Note, Origin
from lhp.project.conform import conform
from lhp.project.files import YAML_SUFFIXES
from lhp.project.layout import Project
from lhp.project.schemas import action_kinds
from lhp.project.site import Site, dig

if TYPE_CHECKING:
    from lhp.expand.templates import Template


class Definitions:
    """Files that are known by the `name` inside them."""

    def __init__(self, project: Project, what: str, paths: list[str]) -> None:
        self.sites: dict[str, Site] = {}
        self.found: dict[str, list[Diagnostic]] = {}
        """What is wrong with each. It is reported to those that use it."""
        first: dict[str, Note] = {}
        for path in paths:
            name, found = PurePosixPath(path).stem, list[Diagnostic]()
            with collecting(found):
                data, origin = project.files.document(path)
                if data == {}:
                    continue
                name = str(dig(data, ("name",)) or name)
                site = Site(conform(Site(data, origin), what, found), origin)
                here = Note("first here", site.at("name"))
                if (other := first.setdefault(name, here)) is not here:
                    self.sites.pop(name, None)
                    words = {"what": f"the {what}", "name": name}
                    raise Problem(codes.DEFINED_TWICE(here.origin, [other], **words))
                self.sites[name] = site
            self.found[name] = found

    def get(self, name: str, warnings: list[Diagnostic]) -> Site | None:
        if name in self.found and name not in self.sites:
            raise Problem(*self.found[name])
        warnings += self.found.get(name, ())
        return self.sites.get(name)


class Library:
    def __init__(self, project: Project) -> None:
        self.project, self.template_files = project, project.template_files
        self._templates: dict[str, tuple[Template | None, list[Diagnostic]]] = {}
        self._chains: dict[str, tuple[list[Site], list[Diagnostic]]] = {}

    @cached_property
    def preset_files(self) -> list[str]:
        return self.project.files.walk("presets", YAML_SUFFIXES)

    @cached_property
    def presets(self) -> Definitions:
        return Definitions(self.project, "preset", self.preset_files)

    @cached_property
    def blueprints(self) -> Definitions:
        return Definitions(self.project, "blueprint", self.project.blueprint_files)

    def template(self, name: str, use: Origin, warnings: list[Diagnostic]) -> Template:
        if name not in self.template_files:
            suggestion = suggest(name, self.template_files)
            raise Problem(codes.UNKNOWN_TEMPLATE(use, name=name, suggestion=suggestion))
        if name not in self._templates:
            from lhp.expand.templates import Template

            template, found = None, list[Diagnostic]()
            with collecting(found):
                path = self.template_files[name]
                data, origin = self.project.files.document(path)
                site = Site(conform(Site(data, origin), "template", found), origin)
                template = Template(name, site, self.project.files.text(path))
            self._templates[name] = template, found
        template, found = self._templates[name]
        if template is None:
            raise Problem(*found)
        warnings += found
        return template

    def blueprint(self, name: str, use: Origin, warnings: list[Diagnostic]) -> Site:
        if site := self.blueprints.get(name, warnings):
            return site
        suggestion = suggest(name, self.blueprints.found)
        raise Problem(codes.UNKNOWN_BLUEPRINT(use, name=name, suggestion=suggestion))

    def preset_chain(self, name: str, use: Origin, warnings: list[Diagnostic]) -> list[Site]:
        """A preset after those that it extends."""
        if name not in self._chains:
            found: list[Diagnostic] = []
            self._chains[name] = self._chain(name, use, found), found
        chain, found = self._chains[name]
        warnings += found
        return chain

    def _chain(self, name: Any, use: Origin, warnings: list[Diagnostic]) -> list[Site]:
        chain: dict[str, Site] = {}
        while name is not None:
            if name in chain:
                raise Problem(codes.PRESET_CYCLE(use, path=" → ".join([*chain, name])))
            site = self.presets.get(name, warnings)
            if site is None:
                suggestion = suggest(name, self.presets.found)
                raise Problem(codes.UNKNOWN_PRESET(use, name=name, suggestion=suggestion))
            _check_types(site, warnings)
            chain[name] = site
            name, use = site.data.get("extends"), site.at("extends")
        return list(reversed(chain.values()))


def _check_types(preset: Site, warnings: list[Diagnostic]) -> None:
    for family in ("load", "transform", "write"):
        section = f"{family}_actions"
        kinds = (*action_kinds()[family], "sink") if family == "write" else action_kinds()[family]
        for key in preset.data["defaults"].get(section, ()):
            if key not in kinds:
                if match := nearest(key, kinds):
                    raise Problem(
                        preset.diagnose(
                            shape.MISTYPED_KEY, "defaults", section, key, key=key, match=match
                        )
                    )
                warnings.append(
                    preset.diagnose(shape.UNKNOWN_KEY, "defaults", section, key, key=key)
                )
