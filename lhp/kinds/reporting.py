"""The user's function that publishes the results of data tests."""

from __future__ import annotations

from typing import Any

from lhp.codes import quality
from lhp.diagnostics import Problem
from lhp.kinds import modules
from lhp.kinds.build import Context, project_path
from lhp.model import Origin, Record
from lhp.project.conform import conform
from lhp.project.site import Site

_KEY = "test_reporting"


class Provider(Record, frozen=True):
    module: str
    function: str
    code: str
    config: dict[str, Any]


def provider_of(context: Context) -> Provider | None:
    """Raises `Problem`. Its files must exist even where tests are left out, and it is None."""
    if _KEY not in context.project.config:
        return None
    if _KEY not in context.memo:
        context.memo[_KEY] = _load(context)
    provider: Provider | None = context.memo[_KEY]
    return provider


def _load(context: Context) -> Provider | None:
    project, files = context.project, context.project.files
    site = Site(project.config[_KEY], project.origin.at(_KEY), context.tokens)
    settings = conform(site, "reporting#settings", project.warnings)
    paths = {k: project_path(settings[k]) for k in ("module_path", "config_file") if k in settings}
    if missing := [key for key, path in paths.items() if not files.exists(path)]:
        raise Problem(*(site.diagnose(quality.MISSING_PROVIDER, k, path=paths[k]) for k in missing))
    if not context.include_tests:
        return None
    path, function = paths["module_path"], settings["function_name"]
    origin = Origin(path, via=site.at("module_path"))
    text = files.text(path, origin.via)
    name, source = modules.entry_module(context, text, origin, function, site.at("function_name"))
    config = {}
    if "config_file" in paths:
        data, origin = files.document(paths["config_file"], site.at("config_file"))
        config = conform(Site(data, origin, context.tokens), "reporting#config", project.warnings)
    return Provider(name, function, modules.as_module(context, source, {}), config)
