"""The user's function that publishes the results of data tests."""

from __future__ import annotations

import keyword
import posixpath
from dataclasses import dataclass
from typing import Any

from lhp.codes import actions, quality
from lhp.diagnostics import Problem, suggest
from lhp.expand import python_text
from lhp.kinds import modules
from lhp.kinds.build import Context, project_path
from lhp.model import Origin
from lhp.project.conform import conform
from lhp.project.site import Site

PACKAGE = "test_reporting_providers"
_KEY = "test_reporting"


@dataclass(frozen=True)
class Provider:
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
    name, extension = posixpath.splitext(posixpath.basename(path))
    if extension != ".py" or not name.isidentifier() or keyword.iskeyword(name):
        raise Problem(site.diagnose(actions.BAD_MODULE_NAME, "module_path", path=path))
    origin = Origin(path, via=site.at("module_path"))
    source = modules.read_source(context, files.text(path, origin.via), origin)
    defined = modules.definitions(source.tree)
    if function not in defined and "*" not in defined:
        words = {"path": path, "name": function, "suggestion": suggest(function, defined)}
        raise Problem(site.diagnose(actions.MISSING_DEFINITION, "function_name", line=0, **words))
    code, has_secrets = modules.relocated(context, source, {})
    if has_secrets:
        code = python_text.with_import(code, python_text.DBUTILS_IMPORT)
    config = {}
    if "config_file" in paths:
        data, origin = files.document(paths["config_file"], site.at("config_file"))
        config = conform(Site(data, origin, context.tokens), "reporting#config", project.warnings)
    return Provider(name, function, code, config)
