"""Unity Catalog tags of a table and its columns. A hook applies them while the pipeline runs."""

from __future__ import annotations

import re
from typing import Any

from lhp import names
from lhp.codes import quality, shape
from lhp.kinds.build import Build, Context, project_path
from lhp.kinds.columns import named_columns
from lhp.project.conform import conform
from lhp.project.site import Site

_TARGET = "write_target"
_MAX_TAGS = 50
_MAX_LENGTH = 256
# The platform's own tags have dots, as in class.email_address.
_ILLEGAL_IN_KEY = re.compile(r"[-,=:]")

Tags = dict[str, dict[str, str]]
"""By the name of a column. The table's own are under the empty name."""


def tag_settings(context: Context) -> dict[str, Any]:
    if "uc_tagging" not in context.memo:
        site = Site(context.project.config.get("uc_tagging", {}), context.project.origin)
        context.memo["uc_tagging"] = conform(site, "tags#settings", [])
    settings: dict[str, Any] = context.memo["uc_tagging"]
    return settings


def note_tags(build: Build) -> None:
    target, settings = build.spec[_TARGET], tag_settings(build.context)
    if not settings["enabled"]:
        return
    _report_unused(build)
    if "tags_file" in target:
        key, tags = "tags_file", _in_file(build)
    elif "tags" in target:
        key, tags = "tags", {"": _checked(build, build.site, target["tags"], _TARGET, "tags")}
    else:
        return
    # An empty mapping asks for something only where it takes away the tags that are there.
    tags = {
        column: own for column, own in tags.items() if own or settings["remove_undeclared_tags"]
    }
    if tags and not (target.get("private") or target.get("temporary")):
        build.extras["tags"] = tags
    elif tags and build.is_own(_TARGET, key):
        advice = "A private table is not in Unity Catalog."
        build.report(shape.IGNORED, _TARGET, key, key=key, advice=advice)


def _in_file(build: Build) -> Tags:
    site = build.data_file(_TARGET, "tags_file")
    data = build.conform(site, "table_schema")
    if not site.data:
        build.report(shape.IGNORED, _TARGET, "tags_file", key="tags_file", advice="It is empty.")
    table = names.split(build.spec[_TARGET]["table"])[-1]
    for key in ("table", "name"):
        if key in data and names.split(data[key])[-1].lower() != table.lower():
            build.script.found.append(
                site.diagnose(quality.OTHER_TABLE, key, named=data[key], table=table)
            )
    tags = {"": _checked(build, site, data["tags"], "tags")} if "tags" in data else {}
    for index, (name, column) in enumerate(named_columns(site, data["columns"]).items()):
        if "tags" in column:
            tags[name] = _checked(build, site, column["tags"], "columns", index, "tags")
    return tags


def _checked(build: Build, site: Site, tags: dict[str, str], *path: str | int) -> dict[str, str]:
    if len(tags) > _MAX_TAGS:
        words = {"count": len(tags), "limit": _MAX_TAGS}
        build.script.found.append(site.diagnose(quality.MANY_TAGS, *path, line=0, **words))
    for key, value in tags.items():
        if advice := _fault(names.TOKEN.sub("x", key), value):
            build.script.found.append(
                site.diagnose(quality.BAD_TAG, *path, key, key=key[:60], advice=advice)
            )
    return {str(key): value for key, value in tags.items()}


def _fault(key: str, value: str) -> str | None:
    if not key or _ILLEGAL_IN_KEY.search(key):
        return "A key is not empty, and holds none of , - = :"
    if key != key.strip() or value != value.strip():
        return "Neither a key nor a value may start or end with a space."
    if max(len(key), len(value)) > _MAX_LENGTH:
        return f"A key or a value has at most {_MAX_LENGTH} characters."
    return None


def _report_unused(build: Build) -> None:
    target = build.spec[_TARGET]
    path = project_path(target.get("table_schema", ""))
    if not path.lower().endswith((".yaml", ".yml", ".json")) or "\n" in path:
        return
    if path == project_path(target.get("tags_file", "")):
        return
    if "tags" in build.file(_TARGET, "table_schema")[0]:
        data = build.conform(build.data_file(_TARGET, "table_schema"), "table_schema")
        if any(owner.get("tags") for owner in (data, *data["columns"])):
            build.report(quality.UNUSED_TAGS, _TARGET, "table_schema", path=path)
