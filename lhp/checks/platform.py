"""What Databricks accepts in a bundle, and its offline schema does not check."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase

from lhp.codes import bundle as codes
from lhp.diagnostics import suggest
from lhp.model import Diagnostic, Flowgroup, KeyPath, Origin
from lhp.project.layout import Project
from lhp.project.settings import Settings
from lhp.project.site import Site, dig

MAX_DATASETS = MAX_SOURCE_FILES = 1000
MAX_TAGS = 25

# Both a segment of a ${resources...} reference and a task's key.
_USABLE_KEY = re.compile(r"(?=.{1,100}$)[A-Za-z]([\w-]*[A-Za-z0-9])?", re.ASCII)
_PIPELINE_CHOICES = {
    ("channel",): ("CURRENT", "PREVIEW"),
    ("edition",): ("CORE", "PRO", "ADVANCED"),
    ("permissions", "level"): ("CAN_MANAGE", "IS_OWNER", "CAN_RUN", "CAN_VIEW"),
}
_EXCLUDED_BY = {"target": "schema", "storage": "catalog"}
_JOB_CHOICES = {
    ("performance_target",): ("STANDARD", "PERFORMANCE_OPTIMIZED"),
    ("schedule", "pause_status"): ("PAUSED", "UNPAUSED"),
    ("permissions", "level"): ("CAN_MANAGE", "IS_OWNER", "CAN_MANAGE_RUN", "CAN_VIEW"),
}


def usable_key(key: str, origin: Origin | None) -> Iterator[Diagnostic]:
    if not _USABLE_KEY.fullmatch(key):
        yield codes.BAD_KEY(origin, key=key)


def bundle_file(project: Project, env: str) -> Iterator[Diagnostic]:
    data, origin = project.files.document(project.bundle_file or "")
    patterns, targets = dig(data, ("include",)), dig(data, ("targets",))
    wanted = ("resources", "lhp", f"x.{env}.pipeline.yml")
    for pattern in patterns if isinstance(patterns, list) else ():
        parts = str(pattern).removeprefix("./").split("/")
        if len(parts) == len(wanted) and all(map(fnmatchcase, wanted, parts)):
            break
    else:
        yield codes.NOT_INCLUDED(origin.at("include"))
    if isinstance(targets, dict) and env not in targets:
        yield codes.UNKNOWN_TARGET(origin.at("targets"), env=env)


def unused_settings(settings: Settings, what: str, known: Collection[str]) -> Iterator[Diagnostic]:
    for name, layer in settings.named.items():
        if name not in known and not name.startswith("__"):
            origin = layer.origin.at("pipeline" if what == "pipeline" else "job_name")
            yield codes.UNUSED_SETTINGS(
                origin, what=what, name=name, suggestion=suggest(name, known)
            )


def pipeline(name: str, site: Site, flowgroups: Sequence[Flowgroup]) -> Iterator[Diagnostic]:
    yield from _settings(f"the pipeline '{name}'", site, _PIPELINE_CHOICES)
    yield from _refused_keys(site)
    settings, origin = site.data, flowgroups[0].origin.at("pipeline")
    actions = [action for flowgroup in flowgroups for action in flowgroup.actions]
    outputs = [action.output for action in actions if action.output]
    counts = {"source files": len(flowgroups) * (settings.get("packaging") != "wheel")}
    counts["tables"] = Counter(o.creates and o.kind not in ("view", "sink") for o in outputs)[True]
    for (what, count), limit in zip(counts.items(), (MAX_SOURCE_FILES, MAX_DATASETS), strict=True):
        if count > limit:
            owner, advice = f"the pipeline '{name}'", "Split it."
            yield codes.PLATFORM_LIMIT(
                origin, owner=owner, count=count, what=what, limit=limit, advice=advice
            )
    edition = settings.get("edition", "ADVANCED").upper()
    if settings.get("serverless", True) is True:
        if settings.get("clusters") and site.at("clusters").path[:1] != ("project_defaults",):
            reason, advice = (
                "a serverless pipeline has no clusters, so these are left out",
                "Set `serverless: false`.",
            )
            yield site.diagnose(codes.REFUSED_SETTING, "clusters", reason=reason, advice=advice)
    elif edition in ("CORE", "PRO") and any(
        a.is_test or a.kind == "transform/data_quality" for a in actions
    ):
        reason = f"the pipeline '{name}' has expectations, which need the edition ADVANCED"
        yield site.diagnose(codes.REFUSED_SETTING, "edition", reason=reason, advice="")
    elif edition == "CORE" and any(output.mode.endswith("cdc") for output in outputs):
        reason = f"the pipeline '{name}' has CDC, which needs the edition PRO or ADVANCED"
        yield site.diagnose(codes.REFUSED_SETTING, "edition", reason=reason, advice="")


def _refused_keys(site: Site) -> Iterator[Diagnostic]:
    """Those that cannot stand beside the keys that lhp writes."""
    for key, other in _EXCLUDED_BY.items():
        if key in site.data:
            reason = f"a pipeline cannot have both '{key}' and '{other}'"
            yield site.diagnose(codes.REFUSED_SETTING, key, reason=reason, advice="Remove it.")
    for index, library in enumerate(site.data.get("libraries", ())):
        for kind in library.keys() & {"file", "notebook"}:
            reason = f"a '{kind}' library cannot be mixed with the 'glob' of the generated code"
            advice = "Write it as `glob: {include: PATH}`."
            yield site.diagnose(
                codes.REFUSED_SETTING, "libraries", index, reason=reason, advice=advice
            )


def job(name: str, site: Site) -> Iterator[Diagnostic]:
    yield from _settings(f"the job '{name}'", site, _JOB_CHOICES)
    starts = [key for key in ("schedule", "continuous", "triggers") if key in site.data]
    if len(starts) > 1:
        reason = f"a job cannot have both '{starts[0]}' and '{starts[1]}'"
        yield site.diagnose(codes.REFUSED_SETTING, starts[1], reason=reason, advice="Keep one.")
    cron = dig(site.data, ("schedule", "quartz_cron_expression"))
    if cron and "${" not in cron and len(cron.split()) not in (6, 7):
        reason, advice = (
            f"'{cron}' is no Quartz expression",
            "It starts with seconds, as in 0 0 2 * * ?",
        )
        path = ("schedule", "quartz_cron_expression")
        yield site.diagnose(codes.REFUSED_SETTING, *path, reason=reason, advice=advice)


def _settings(
    owner: str, site: Site, choices: dict[tuple[str, ...], tuple[str, ...]]
) -> Iterator[Diagnostic]:
    for (key, *inner), allowed in choices.items():
        value = site.data.get(key)
        paths: list[KeyPath] = (
            [(key, i, *inner) for i in range(len(value))]
            if isinstance(value, list)
            else [(key, *inner)]
        )
        for path in paths:
            word = dig(site.data, path)
            if isinstance(word, str) and word.upper() not in allowed and "${" not in word:
                reason, advice = (
                    f"'{word}' is no valid {path[-1]} here",
                    f"Choose from: {', '.join(allowed)}.",
                )
                yield site.diagnose(codes.REFUSED_SETTING, *path, reason=reason, advice=advice)
    if (count := len(site.data.get("tags", ()))) > MAX_TAGS:
        yield site.diagnose(
            codes.PLATFORM_LIMIT,
            "tags",
            owner=owner,
            count=count,
            what="tags",
            limit=MAX_TAGS,
            advice="",
        )
