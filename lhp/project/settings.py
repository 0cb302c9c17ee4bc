"""The pipeline and job configuration files: defaults, then a document for each name."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

from lhp.codes import expansion, shape
from lhp.diagnostics import Problem, collecting, nearest
from lhp.model import Diagnostic, Note, Origin
from lhp.project.conform import conform
from lhp.project.files import Files
from lhp.project.site import Layer, Resolver, Site, merged

Subject = Literal["pipeline", "job"]
_NAME_KEYS = {"pipeline": "pipeline", "job": "job_name"}


class Settings(Struct):
    file: str
    defaults: Layer | None = None
    named: dict[str, Layer] = {}
    complete: bool = True
    """False if the file has errors, so that what it lacks is no news."""

    def site(self, name: str) -> Site:
        """The settings of one pipeline or job."""
        layers = tuple(layer for layer in (self.named.get(name), self.defaults) if layer)
        data: dict[str, Any] = {}
        for layer in reversed(layers):
            data = merged(data, layer.data)
        return Site(data, layers[0].origin if layers else Origin(self.file), None, layers)


def load_settings(
    files: Files, subject: Subject, path: str | None, tokens: Resolver, found: list[Diagnostic]
) -> Settings:
    """Reads `path`, or else the usual file if there is one."""
    usual = f"config/{subject}_config"
    path = path or files.find_yaml(usual)
    settings = Settings(path or f"{usual}.yaml")
    errors: list[Diagnostic] = []
    with collecting(errors):
        for index, document in enumerate(files.documents(path) if path else ()):
            if document is not None:
                with collecting(errors):
                    site = Site(document, Origin(settings.file, index), tokens)
                    _add(settings, subject, site, found)
    found += errors
    settings.complete = not errors
    return settings


def _add(settings: Settings, subject: Subject, site: Site, found: list[Diagnostic]) -> None:
    key = _NAME_KEYS[subject]
    document = conform(site, f"{subject}_config", found)
    if "project_defaults" in document:
        origin = site.origin.at("project_defaults")
        _set_defaults(settings, Layer((), document.pop("project_defaults"), origin))
    names = document.pop(key, [])
    if document and not names:
        if subject == "pipeline" or nearest(key, site.data):
            advice = "Name whose settings these are, or put them under project_defaults."
            raise Problem(site.diagnose(shape.MISSING_KEY, key=key, advice=advice))
        _set_defaults(settings, Layer((), document, site.origin))
    for name in names:
        if name in settings.named:
            first = Note("first here", settings.named[name].origin.at(key))
            what = f"the configuration of the {subject}"
            raise Problem(expansion.DEFINED_TWICE(site.at(key), [first], what=what, name=name))
        settings.named[name] = Layer((), document, site.origin)


def _set_defaults(settings: Settings, layer: Layer) -> None:
    if settings.defaults:
        first = [Note("first here", settings.defaults.origin)]
        raise Problem(
            expansion.DEFINED_TWICE(layer.origin, first, what="the block", name="project_defaults")
        )
    settings.defaults = layer
