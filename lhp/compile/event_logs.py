"""The table to which each pipeline publishes its event log."""

from __future__ import annotations

from typing import Any

from lhp import names
from lhp.codes import bundle as codes
from lhp.codes import shape
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem
from lhp.model import Origin, Record
from lhp.project.conform import conform
from lhp.project.site import Site


class EventLog(Record, frozen=True):
    settings: dict[str, str]
    """As the pipeline's resource holds them."""
    table: str
    origin: Origin


def project_settings(result: Compilation) -> dict[str, Any] | None:
    """The `event_log` of lhp.yaml, if it is on."""
    project = result.project
    if "event_log" not in project.config:
        return None
    site = Site(project.config["event_log"], project.origin.at("event_log"), result.context.tokens)
    settings: dict[str, Any] = conform(site, "project#event_log", result.found)
    return settings if settings["enabled"] else None


def event_log(result: Compilation, pipeline: str, shared: dict[str, Any] | None) -> EventLog | None:
    """A pipeline's own setting replaces the project's, which is `shared`."""
    site = result.settings.site(pipeline)
    own, origin = site.data.get("event_log", True), site.at("event_log")
    if own is True and shared:
        name = f"{shared['name_prefix']}{pipeline}{shared['name_suffix']}"
        own = {"name": name, "schema": shared["schema"], "catalog": shared["catalog"]}
        origin = result.project.origin.at("event_log")
    if not isinstance(own, dict):
        return None
    if "name" not in own:
        advice = "A pipeline's own event_log replaces the project's, so it needs a table's name."
        raise Problem(shape.MISSING_KEY(origin, key="name", advice=advice))
    if sandbox := result.context.sandbox:
        own = own | {"name": sandbox.leaf(own["name"])}
    place = (own.get(key) or site.data.get(key) for key in ("catalog", "schema"))
    return EventLog(own, names.join([*filter(None, place), own["name"]]), origin)


def of_pipelines(result: Compilation, shared: dict[str, Any] | None) -> dict[str, EventLog]:
    """The log of each pipeline that publishes one."""
    logs: dict[str, EventLog] = {}
    owners: dict[str, str] = {}
    for pipeline in result.pipelines:
        if not (log := event_log(result, pipeline, shared)):
            continue
        logs[pipeline] = log
        table = names.canonical(log.table)
        owner = owners.setdefault(table, pipeline)
        if owner != pipeline:
            reason = f"the pipelines '{owner}' and '{pipeline}' both log to {log.table}"
        elif table in result.graph.tables:
            reason = f"the pipeline '{pipeline}' logs to {log.table}, which an action writes"
        elif names.ILLEGAL_PART.search(names.TOKEN.sub("x", log.settings["name"])):
            reason = f"'{log.settings['name']}' holds a dot, space or slash, so it names no table"
        else:
            continue
        advice = f"Give '{pipeline}' an event_log with a name of its own in {result.settings.file}."
        result.found.append(codes.REFUSED_SETTING(log.origin, reason=reason, advice=advice))
    return logs
