"""The trace of a table in a table config."""

from __future__ import annotations

from dataclasses import replace

from lhp.diff import effects, python, settings, sql
from lhp.diff.steps import Step, named_columns
from lhp.diff.trace import Detail, Trace, digest, leaf

_LOCATION = ("type", "path", "format", "host", "database", "url", "cluster", "class")
_DEFAULTS = {"delete_mode": "soft", "schema_policy": "evolve"}
_KEYS = {
    "strategy": ("the strategy", effects.OTHER_ROWS),
    "business_key": ("the business key", effects.OTHER_ROWS),
    "surrogate_key": ("the surrogate key", effects.OTHER_ROWS),
    "sequence_by": ("the sequence", effects.OTHER_ROWS),
    "delete_when": ("`delete_when`", effects.OTHER_ROWS),
    "delete_mode": ("`delete_mode`", effects.OTHER_ROWS),
    "ignore_columns": ("`ignore_columns`", effects.OTHER_ROWS),
    "snapshot": ("`snapshot`", effects.OTHER_ROWS),
    "snapshot_max_missing_ratio": ("`snapshot_max_missing_ratio`", effects.HARMLESS),
    "snapshot_allow_empty": ("`snapshot_allow_empty`", effects.HARMLESS),
    "tags": ("a tag", effects.HARMLESS),
    "depends_on": ("`depends_on`", effects.HARMLESS),
}


def trace_table(step: Step) -> Trace:
    spec = step.action.spec
    trace = _logic(step) if "logic" in spec else _source(step)
    elsewhere = ("resolved", "logic", "source", "merge", "table_schema")
    given = {k: v for k, v in spec.items() if k not in elsewhere} | spec.get("merge", {})
    for key, value in given.items():
        if value and value != _DEFAULTS.get(key):
            label, effect = _KEYS.get(key, (f"`{key}`", effects.UNJUDGED))
            value = sorted(value) if key in ("tags", "depends_on") else value
            step.details.append(Detail(label, effect, digest(settings.as_sql(value)), key))
    keys = named_columns(str([given.get("business_key"), given.get("sequence_by")]), trace)
    return replace(trace, details=trace.details.union(step.details), keys=keys)


def _logic(step: Step) -> Trace:
    text = step.values["text"]
    if not step.action.spec["logic"].lower().endswith(".sql"):
        return step.opaque("the Python", "logic", python.meaning(text)[0], [])
    trace = sql.trace_query(text, step.read)
    return trace or step.opaque("SQL that lhp cannot follow", "logic", sql.words(text), [])


def _source(step: Step) -> Trace:
    system, name = step.values["system"], step.action.spec["source"]["object"]
    # A path says it all: the object then only describes what is there.
    label = system.get("path") or f"{name} in {system.get('type')}"
    place = {key: system.get(key) for key in _LOCATION}, label
    options = {k: str(v) for k, v in sorted(system.items()) if k not in (*_LOCATION, "auth")}
    step.details += settings.option_details(options, place)
    step.details.append(Detail("the login", effects.HARMLESS, digest(system.get("auth")), "auth"))
    return leaf(label, place, bool(step.action.streaming))
