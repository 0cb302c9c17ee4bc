"""Plans the files of `generate`: code or wheels, pipeline resources, monitoring and jobs."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from lhp.checks import own_jobs, platform
from lhp.codes import bundle as codes
from lhp.codes import order
from lhp.compile import event_logs, monitoring, wheels
from lhp.compile.event_logs import EventLog
from lhp.compile.orchestration import plan_job_files
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem, collecting
from lhp.emit import bundle, hooks, markers
from lhp.emit.writer import Sweep
from lhp.model import Flowgroup, Origin
from lhp.names import MODULES_PACKAGE, PROVIDERS_PACKAGE
from lhp.project.resources import GENERATED_RESOURCES, pipeline_key

Pipelines = Mapping[str, Sequence[Flowgroup]]


def plan_outputs(result: Compilation) -> None:
    options, folder = result.options, code_folder(result)
    bundled = options.bundle and result.project.bundle_file
    logs: dict[str, EventLog] = {}
    monitor = None
    with collecting(result.found):
        if bundled or monitoring.is_wanted(result):
            shared = event_logs.project_settings(result)
            logs = event_logs.of_pipelines(result, shared)
            monitor = monitoring.load(result, shared, dict(logs))
    pipelines = {name: result.pipelines[name] for name in result.chosen}
    if monitor and options.pipeline not in (None, monitor.pipeline):
        monitor = None
    if monitor:
        monitoring.plan_notebook(result, monitor)
        if flowgroups := monitoring.flowgroups(result, monitor):
            pipelines[monitor.pipeline] = result.monitoring = flowgroups
        with collecting(result.found):  # it has a log only if it names one itself
            if log := event_logs.event_log(result, monitor.pipeline, None):
                logs[monitor.pipeline] = log
    wheel_paths = _plan_code(result, pipelines, folder)
    if not options.pipeline:
        monitoring.sweep_notebook(result)
    if bundled:
        with collecting(result.found):
            _check_bundle(result, folder)
            _plan_resources(result, pipelines, folder, logs, wheel_paths)
            plan_job_files(result)
            if monitor or not options.pipeline:
                monitoring.sweep_jobs(result)
            if monitor:
                monitoring.plan_job(result, monitor, has_views=monitor.pipeline in pipelines)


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


def _plan_code(result: Compilation, pipelines: Pipelines, folder: str) -> dict[str, str]:
    """Gives the path of each wheel."""
    options, wheel_paths = result.options, {}
    for name, flowgroups in pipelines.items():
        with collecting(result.found):
            files = pipeline_code(result, name, flowgroups)
            if not wheels.is_wheel(result, name):
                prefix = f"{name}/" if folder == "." else f"{folder}/{name}/"
                result.plan.files |= {prefix + path: text for path, text in files.items()}
            elif options.code:
                wheel_paths[name] = wheels.plan_wheel(result, name, files, folder)
    scope = re.escape(options.pipeline) if options.pipeline else "[^/]+"
    packages = f"({MODULES_PACKAGE}|{PROVIDERS_PACKAGE})"
    result.plan.sweeps.append(
        Sweep(folder, rf"{scope}/([^/]+|{packages}/.+)\.py|_wheels/{scope}/dist/.+")
    )
    return wheel_paths


def _check_bundle(result: Compilation, folder: str) -> None:
    options, project, env = result.options, result.project, result.options.env or ""
    if os.path.isabs(folder):
        raise Problem(codes.OUTSIDE_BUNDLE(None, folder=folder))
    result.found += platform.bundle_file(project, env)
    # These would mistake a pipeline that is left out for one that does not exist.
    if not (result.incomplete or options.sandbox or project.config.get("include")):
        result.found += platform.unused_settings(result.settings, "pipeline", result.pipeline_names)
    if not (result.incomplete or options.sandbox or options.pipeline):
        result.found += own_jobs.check(project, env, result.graph, result.pipeline_names)


def _plan_resources(
    result: Compilation,
    pipelines: Pipelines,
    folder: str,
    logs: Mapping[str, EventLog],
    wheel_paths: Mapping[str, str],
) -> None:
    options, settings, env = result.options, result.settings, result.options.env or ""
    in_bundle = "generated/${bundle.target}" if options.output is None else folder
    in_bundle = "" if in_bundle == "." else in_bundle
    for name, flowgroups in pipelines.items() if settings.complete else ():
        site, key = settings.site(name), pipeline_key(name)
        if missing := " or ".join(part for part in ("catalog", "schema") if part not in site.data):
            origin = site.origin if site.layers else Origin(result.project.bundle_file or "")
            words = {"pipeline": name, "key": missing, "file": settings.file}
            result.found.append(codes.NO_NAMESPACE(origin, (), **words))
            break
        result.found += platform.pipeline(name, site, flowgroups)
        log = logs[name].settings if name in logs else None
        resource = bundle.pipeline_resource(name, site.data, in_bundle, log, wheel_paths.get(name))
        files = [bundle.resource_file("pipeline", name, key, resource, env)]
        # With this, deploying a target that was never generated fails instead of deleting tables.
        if any(not a.is_test for group in flowgroups for a in group.actions):
            files.append(bundle.resource_file("pipeline", name, key, {"name": key}, ""))
        result.plan.files.update(files)
    if packaged := [name for name in pipelines if wheels.is_wheel(result, name)]:
        with collecting(result.found):
            wheels.plan_upload(result, packaged[0], folder)
    stale = r".+\.pipeline\.yml|_wheels(\..+)?\.bundle\.yml"
    if options.pipeline:
        stale = rf"{re.escape(options.pipeline)}(\.{re.escape(env)})?\.pipeline\.yml"
    result.plan.sweeps.append(Sweep(GENERATED_RESOURCES, stale, env, depth=1))
