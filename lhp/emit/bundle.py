"""The bundle resource of a pipeline."""

from __future__ import annotations

from typing import Any

from lhp.emit import markers, yaml_text
from lhp.project.resources import GENERATED_RESOURCES


def pipeline_key(pipeline: str) -> str:
    """Deployed tables hang on this key, so the rule never changes."""
    return f"{pipeline}_pipeline"


def pipeline_resource(
    pipeline: str, settings: dict[str, Any], code_folder: str, event_log: dict[str, Any] | None
) -> dict[str, Any]:
    """`code_folder` holds a folder for each pipeline, and is relative to the bundle's root."""
    code_root = f"${{workspace.file_path}}/{code_folder}".rstrip("/")
    own = dict(settings)
    resource = {
        "name": pipeline_key(pipeline),
        "catalog": own.pop("catalog"),
        "schema": own.pop("schema"),
    }
    resource["serverless"] = own.pop("serverless", True)
    edition, clusters = own.pop("edition", "ADVANCED"), own.pop("clusters", None)
    if resource["serverless"] is not True:
        resource |= {"edition": _word(edition)} | ({"clusters": clusters} if clusters else {})
    resource["channel"] = _word(own.pop("channel", "CURRENT"))
    resource["libraries"] = [
        {"glob": {"include": f"{code_root}/{pipeline}/**"}},
        *own.pop("libraries", ()),
    ]
    resource["root_path"] = f"{code_root}/{pipeline}"
    resource["configuration"] = {"bundle.sourcePath": code_root, **own.pop("configuration", {})}
    log = own.pop("event_log", True)
    if log is True and event_log:
        name = f"{event_log['name_prefix']}{pipeline}{event_log['name_suffix']}"
        log = {"name": name, "schema": event_log["schema"], "catalog": event_log["catalog"]}
    if isinstance(log, dict):
        resource["event_log"] = log
    for key in ("continuous", "photon"):
        if not own.get(key):
            own.pop(key, None)
    own.pop("packaging", None)
    return resource | own


def _word(value: str) -> str:
    return value if "${" in value else value.upper()


def resource_file(
    kind: str, name: str, key: str, body: dict[str, Any], env: str
) -> tuple[str, str]:
    """The path and text of a `pipeline` or `job`, defined for one target or, without `env`, for all."""
    file = ".".join(filter(None, (name, env, kind, "yml")))
    data: dict[str, Any] = {"resources": {f"{kind}s": {key: body}}}
    text = yaml_text.dump({"targets": {env: data}} if env else data)
    return f"{GENERATED_RESOURCES}/{file}", markers.header(file, env=env) + text
