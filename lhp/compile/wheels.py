"""Plans the files of the pipelines that are deployed as wheels."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping

from lhp.codes import packaging as codes
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem
from lhp.emit import bundle
from lhp.project.conform import conform
from lhp.project.site import Site


def is_wheel(result: Compilation, pipeline: str) -> bool:
    return bool(result.settings.site(pipeline).data.get("packaging") == "wheel")


def plan_wheel(result: Compilation, pipeline: str, code: Mapping[str, str], folder: str) -> str:
    """Plans the wheel and its runner, and gives the wheel's path."""
    from lhp.emit import wheels  # zipfile would slow every start

    wheel, content = wheels.wheel(pipeline, result.options.env or "", code)
    runner, text = wheels.runner(pipeline)
    wheel, runner = (posixpath.normpath(f"{folder}/{path}") for path in (wheel, runner))
    result.plan.files |= {wheel: content, runner: text}
    return wheel


def plan_upload(result: Compilation, pipeline: str, folder: str) -> None:
    """Sends the target's wheels to the volume. `pipeline` is any that needs this."""
    project = result.project
    site = Site({"wheel": project.config.get("wheel", {})}, project.origin, result.context.tokens)
    volume = conform(site, "project", result.found)["wheel"].get("artifact_volume")
    if not volume:
        origin = result.settings.site(pipeline).at("packaging")
        raise Problem(codes.NO_VOLUME(origin, pipeline=pipeline, fault="is not set"))
    # Serverless compute installs a private wheel only from a volume.
    if not volume.startswith(("/Volumes/", "${")):
        words = {"pipeline": pipeline, "fault": f"is '{volume}', which is not in a volume"}
        raise Problem(site.diagnose(codes.NO_VOLUME, "wheel", "artifact_volume", line=0, **words))
    settings = {
        "workspace": {"artifact_path": volume},
        "sync": {"exclude": [bundle.local_path(posixpath.normpath(f"{folder}/_wheels/**"))]},
    }
    env = result.options.env or ""
    result.plan.files.update([bundle.target_file("bundle", "_wheels", settings, env)])
