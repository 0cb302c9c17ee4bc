"""The trace of a table in a table config."""

from __future__ import annotations

from dataclasses import replace

from lhp.diff import effects, python, settings
from lhp.diff.steps import Step, named_columns
from lhp.diff.trace import Detail, Trace, digest, leaf

_LOCATION = ("type", "path", "format", "host", "database", "url", "cluster", "class")
_DEFAULTS = {"delete_mode": "soft", "schema_policy": "evolve"}
_LABELS = {
    "strategy": "the strategy",
    "business_key": "the business key",
    "sequence_by": "the sequence",
    "tags": "a tag",
}
_FOR_ROWS = ("strategy", "business_key", "surrogate_key", "sequence_by", "snapshot")
_EFFECTS = dict.fromkeys(
    (*_FOR_ROWS, "delete_when", "delete_mode", "ignore_columns"), effects.OTHER_ROWS
) | dict.fromkeys(
    ("tags", "depends_on", "snapshot_max_missing_ratio", "snapshot_allow_empty"), effects.HARMLESS
)


def trace_table(step: Step) -> Trace:
    spec = step.action.spec
    trace = _logic(step) if "logic" in spec else _source(step)
    elsewhere = ("resolved", "logic", "source", "merge", "table_schema")
    given = {k: v for k, v in spec.items() if k not in elsewhere} | spec.get("merge", {})
    for key, value in given.items():
        if value and value != _DEFAULTS.get(key):
            label, effect = _LABELS.get(key, f"`{key}`"), _EFFECTS.get(key, effects.UNJUDGED)
            value = sorted(value) if key in ("tags", "depends_on") else value
            step.details.append(Detail(label, effect, digest(settings.as_sql(value)), key))
    keys = named_columns(str([given.get("business_key"), given.get("sequence_by")]), trace)
    return replace(trace, details=trace.details.union(step.details), keys=keys)


def _logic(step: Step) -> Trace:
    text = step.values["text"]
    if not step.action.spec["logic"].lower().endswith(".sql"):
        return step.opaque("the Python", "logic", python.meaning(text)[0], [])
    return step.query(text, "logic", [])


def _source(step: Step) -> Trace:
    system, name = step.values["system"], step.action.spec["source"]["object"]
    # A path says it all: the object then only describes what is there.
    label = system.get("path") or f"{name} in {system.get('type')}"
    place = {key: system.get(key) for key in _LOCATION}, label
    options = {k: str(v) for k, v in sorted(system.items()) if k not in (*_LOCATION, "auth")}
    step.details += settings.option_details(options, place)
    step.details.append(Detail("the login", effects.HARMLESS, digest(system.get("auth")), "auth"))
    return leaf(label, place, bool(step.action.streaming))
