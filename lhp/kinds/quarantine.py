"""Quarantine: bad rows wait in a dead-letter table, and rejoin the stream once they are fixed."""

from __future__ import annotations

import re

from lhp import names
from lhp.codes import actions, quality, shape
from lhp.kinds import parts
from lhp.kinds.build import Build
from lhp.kinds.metadata import BUILT_IN, FUNCTIONS_IMPORT, defined_columns

# These key users' checkpoints, so they never change.
_PARTS = ("_clean", "_recycled", "dlq_sink", "recycle_sink", "quarantine_flow", "recycle_flow")

_INBOX = """(
  _dlq_sk STRING NOT NULL,
  _dlq_source_table STRING NOT NULL,
  _dlq_status STRING NOT NULL,
  _dlq_timestamp TIMESTAMP NOT NULL,
  _dlq_failed_rules ARRAY<STRUCT<name: STRING, rule: STRING>>,
  _dlq_rescued_data STRING,
  _row_data VARIANT NOT NULL
) USING DELTA TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')"""
_OUTBOX = """(
  _dlq_sk STRING NOT NULL,
  _dlq_source_table STRING NOT NULL,
  _row_data VARIANT NOT NULL,
  _dlq_recycled_at TIMESTAMP NOT NULL
) USING DELTA"""


def quarantine(build: Build, source: str, by_action: dict[str, dict[str, str]]) -> None:
    spec, script = build.spec, build.script
    if "quarantine" not in spec:
        advice = "`mode: quarantine` needs it, with dlq_table and source_table."
        build.fail(shape.MISSING_KEY, key="quarantine", advice=advice)
    if not build.streaming:
        words = {"first": "'readMode: batch'", "second": "'mode: quarantine'"}
        build.fail(shape.CONFLICT, "readMode", advice="A quarantine takes only streams.", **words)
    inbox, outbox = _tables(build)
    source_table = build.own_table(spec["quarantine"]["source_table"])
    stem = re.sub(r"\W", "_", source)
    declared = {part: f"{part}_{stem}" for part in _PARTS}
    build.template = "transform/quarantine"
    build.flows = [declared["quarantine_flow"], declared["recycle_flow"]]
    build.side_tables += [inbox, outbox]
    build.extras["quarantine"] = {"table": inbox, "source_table": source_table}
    build.extras["external_tables"] = {inbox: _INBOX, outbox: _OUTBOX}
    script.imports.add(FUNCTIONS_IMPORT)
    parts.view(
        build,
        source=source,
        rules=_rules(build, by_action),
        inbox=inbox,
        outbox=outbox,
        label=source_table,
        volatile=sorted({*BUILT_IN, *defined_columns(build)}),
        names=declared,
        functions={part: script.identifier(part) for part in _PARTS},
        cls=script.identifier("Quarantine"),
        this=script.identifier("quarantine"),
    )


def _tables(build: Build) -> tuple[str, str]:
    given = build.spec["quarantine"]["dlq_table"]
    *place, table = names.split(given)
    if len(place) > 2 or not all([*place, table]):
        advice = "Write it as catalog.schema.table."
        build.fail(actions.BAD_TABLE_NAME, "quarantine", "dlq_table", name=given, advice=advice)
    inbox = build.own_table(names.join([*place, table]))
    return inbox, build.own_table(names.join([*place, f"{table}_outbox"]))


def _rules(build: Build, by_action: dict[str, dict[str, str]]) -> dict[str, str]:
    if not by_action:
        build.fail(quality.NO_RULES, "expectations_file", path=build.spec["expectations_file"])
    for action, rules in by_action.items():
        for name in rules if action != "drop" else ():
            build.report(quality.RULE_QUARANTINES, "expectations_file", name=name, action=action)
    return {name: rule for rules in by_action.values() for name, rule in rules.items()}
