"""Plans the files of `generate`: code, pipeline resources and jobs."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

from lhp.checks import platform
from lhp.codes import bundle as codes
from lhp.codes import order
from lhp.compile.orchestration import plan_job_files
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem, collecting
from lhp.emit import bundle, hooks, markers
from lhp.emit.writer import Sweep
from lhp.model import Flowgroup, Origin
from lhp.project.conform import conform
from lhp.project.resources import GENERATED_RESOURCES
from lhp.project.site import Site


def plan_outputs(result: Compilation) -> None:
    options = result.options
    folder = code_folder(result)
    chosen = result.chosen
    for name in chosen:
        with collecting(result.found):
            files = pipeline_code(result, name, result.pipelines[name])
            prefix = f"{name}/" if folder == "." else f"{folder}/{name}/"
            result.plan.files |= {prefix + path: text for path, text in files.items()}
    scope = re.escape(options.pipeline) if options.pipeline else "[^/]+"
    packages = "(custom_python_functions|test_reporting_providers)"
    result.plan.sweeps.append(
        Sweep(folder, rf"{scope}/([^/]+|{packages}/.+)\.py|_wheels/{scope}/dist/.+")
    )
    if options.bundle and result.project.bundle_file:
        with collecting(result.found):
            _plan_bundle(result, chosen, folder)


def code_folder(result: Compilation) -> str:
    """Relative to the project's root if it is inside."""
    root, output = result.project.files.root, result.options.output
    if output is None:
        return f"generated/{result.options.env}"
    folder = root.joinpath(os.path.normpath(root / output))
    return (folder.relative_to(root) if folder.is_relative_to(root) else folder).as_posix()


def pipeline_code(
    result: Compilation, name: str, flowgroups: Sequence[Flowgroup]
) -> dict[str, str]:
    """The files of one pipeline, by their path in its folder."""
    others = {
        path: (text, "")
        for path, text in hooks.pipeline_files(result.context, name, flowgroups).items()
    }
    for module in (module for flowgroup in flowgroups for module in flowgroup.modules):
        others.setdefault(f"{module.path.partition('/')[0]}/__init__.py", ("", ""))
        others[module.path] = module.text, module.origin.file
    files = {
        path: markers.header(f"{name}/{path}", source) + (text and f"\n{text}")
        for path, (text, source) in others.items()
    }
    for flowgroup in flowgroups:
        if (path := f"{flowgroup.name}.py") in others or f"{flowgroup.name}/__init__.py" in others:
            origin, advice = (
                flowgroup.origin.at("flowgroup"),
                "lhp needs this name. Rename the flowgroup.",
            )
            raise Problem(
                order.TWICE(origin, what="the module", name=flowgroup.name, advice=advice)
            )
        files[path] = flowgroup.code
    return files


def _plan_bundle(result: Compilation, chosen: list[str], folder: str) -> None:
    options, settings, env = result.options, result.settings, result.options.env or ""
    if os.path.isabs(folder):
        raise Problem(codes.OUTSIDE_BUNDLE(None, folder=folder))
    result.found += platform.bundle_file(result.project, env)
    if not result.incomplete and not result.project.config.get("include"):
        result.found += platform.unused_settings(settings, "pipeline", result.pipeline_names)
    in_bundle = "generated/${bundle.target}" if options.output is None else folder.removeprefix(".")
    event_log = _event_log(result)
    for name in chosen if settings.complete else ():
        site, flowgroups = settings.site(name), result.pipelines[name]
        if missing := [key for key in ("catalog", "schema") if key not in site.data]:
            origin = site.origin if site.layers else Origin(result.project.bundle_file or "")
            result.found.append(
                codes.NO_NAMESPACE(
                    origin, pipeline=name, key=" or ".join(missing), file=settings.file
                )
            )
            break
        result.found += platform.pipeline(name, site, flowgroups)
        key = bundle.pipeline_key(name)
        resource = bundle.pipeline_resource(name, site.data, in_bundle, event_log)
        result.plan.files.update([bundle.resource_file("pipeline", name, key, resource, env)])
        # With this, deploying a target that was never generated fails instead of deleting tables.
        if any(
            not action.kind.startswith("test/") for group in flowgroups for action in group.actions
        ):
            result.plan.files.update(
                [bundle.resource_file("pipeline", name, key, {"name": key}, "")]
            )
    scope = re.escape(options.pipeline) + rf"(\.{re.escape(env)})?" if options.pipeline else ".+"
    result.plan.sweeps.append(Sweep(GENERATED_RESOURCES, rf"{scope}\.pipeline\.yml", env, depth=1))
    plan_job_files(result)


def _event_log(result: Compilation) -> dict[str, Any] | None:
    project = result.project
    if "event_log" not in project.config:
        return None
    site = Site(project.config["event_log"], project.origin.at("event_log"), result.context.tokens)
    event_log: dict[str, Any] = conform(site, "project#event_log", result.found)
    return event_log if event_log["enabled"] else None
