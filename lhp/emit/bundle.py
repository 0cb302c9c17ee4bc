"""The bundle resource of a pipeline, and the files that hold resources."""

from __future__ import annotations

from typing import Any

from lhp.emit import markers, yaml_text
from lhp.project.resources import GENERATED_RESOURCES, pipeline_key


def local_path(path: str) -> str:
    """A path from the project's root, as a file in resources/lhp/ must spell it."""
    return f"../../{path}"


_FIXED_WORDS = ("channel", "edition", "level", "pause_status", "performance_target")


def pipeline_resource(
    pipeline: str,
    settings: dict[str, Any],
    code_folder: str,
    event_log: dict[str, str] | None,
    wheel: str | None,
) -> dict[str, Any]:
    """`code_folder` holds a folder for each pipeline. It and `wheel` are paths from the root."""
    code_root = f"${{workspace.file_path}}/{code_folder}".rstrip("/")
    own = {key: value for key, value in settings.items() if key not in ("packaging", "event_log")}
    resource = {
        "name": pipeline_key(pipeline),
        "catalog": own.pop("catalog"),
        "schema": own.pop("schema"),
        "serverless": own.pop("serverless", True),
    }
    edition, clusters = own.pop("edition", "ADVANCED"), own.pop("clusters", None)
    if resource["serverless"] is not True:
        resource |= {"edition": edition} | ({"clusters": clusters} if clusters else {})
    resource["channel"] = own.pop("channel", "CURRENT")
    resource["libraries"] = [
        {"glob": {"include": f"{code_root}/{pipeline}/**"}},
        *own.pop("libraries", ()),
    ]
    resource["root_path"] = f"{code_root}/{pipeline}"
    resource["configuration"] = {"bundle.sourcePath": code_root, **own.pop("configuration", {})}
    if event_log:
        resource["event_log"] = event_log
    if wheel:
        # The deploy uploads a local wheel, and points the dependency at the copy.
        environment = own.get("environment", {})
        dependencies = [*environment.get("dependencies", ()), local_path(wheel)]
        own["environment"] = environment | {"dependencies": dependencies}
    for key in ("continuous", "photon"):
        if not own.get(key):
            own.pop(key, None)
    return in_upper_case(resource | own)


def in_upper_case(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings of a pipeline or job, with the fixed words as Databricks spells them."""
    result = dict(settings)
    for key, value in settings.items():
        if key in _FIXED_WORDS and isinstance(value, str) and "${" not in value:
            result[key] = value.upper()
        elif key in ("schedule", "trigger", "continuous") and isinstance(value, dict):
            result[key] = in_upper_case(value)
        elif key == "permissions":
            result[key] = [in_upper_case(grant) for grant in value]
    return result


def resource_path(kind: str, name: str, env: str) -> str:
    return f"{GENERATED_RESOURCES}/" + ".".join(filter(None, (name, env, kind, "yml")))


def resource_file(
    kind: str, name: str, key: str, body: dict[str, Any], env: str
) -> tuple[str, str]:
    """The path and text of a `pipeline` or `job`, for one target or, without `env`, for all."""
    return target_file(kind, name, {"resources": {f"{kind}s": {key: body}}}, env)


def target_file(kind: str, name: str, settings: dict[str, Any], env: str) -> tuple[str, str]:
    """The path and text of a file with any of the bundle's settings."""
    path = resource_path(kind, name, env)
    text = yaml_text.dump({"targets": {env: settings}} if env else settings)
    return path, markers.header(path.removeprefix(f"{GENERATED_RESOURCES}/"), env=env) + text
