"""What a table config may ask for that Lakeflow would not keep to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from lhp import names
from lhp.codes import actions
from lhp.codes import tables as codes
from lhp.graph.link import Graph
from lhp.kinds.statements import second_statement
from lhp.kinds.table import TableBuild, is_scd, mode_of
from lhp.model import Diagnostic, Origin
from lhp.project.site import dig
from lhp.project.table_config import Table, TableConfig


def refusal(table: Table, *key: str, what: str, advice: str) -> Diagnostic:
    return codes.NOT_IN_LAKEFLOW(table.origin.at(*key), table=table.name, what=what, advice=advice)


def check_reads(builds: Sequence[TableBuild], actual: Graph) -> Iterator[Diagnostic]:
    """What logic may not do in a pipeline. `actual` links the tables by what their logic reads."""
    for index, read, producers in actual.links:
        build = builds[index]
        if any(ref.written and ref.name == read.name for ref in build.logic.lineage.references):
            what, advice = f"logic that writes {read.name}", "Give the rows; lhp writes them."
        elif index in producers and len(names.split(read.name)) < 3:
            what, advice = "logic that reads its own table", "Keep earlier rows with a `strategy`."
        elif read.streaming and any(mode_of(builds[p].table.spec) != "standard" for p in producers):
            what, advice = f"a stream over {read.name}, whose rows change", "Read it as a batch."
        else:
            continue
        origin = build.action.origin_of(read)
        yield codes.NOT_IN_LAKEFLOW(origin, table=build.table.name, what=what, advice=advice)


def check(config: TableConfig, build: TableBuild) -> Iterator[Diagnostic]:
    """The settings that Lakeflow would not keep to."""
    table, streams = build.table, build.action.streaming
    spec, merge, strategy = table.spec, table.spec.get("merge", {}), table.spec["strategy"]
    if build.logic.is_sql and (line := second_statement(build.logic.text)):
        origin = Origin(build.logic.path, line=line, via=table.origin.at("logic"))
        yield replace(actions.SEVERAL_STATEMENTS(origin), severity="error")
    for key, advice in (
        ("unknown_member", "Add the row in the logic, with UNION ALL."),
        ("surrogate_key", "Compute the key in the logic, such as with xxhash64."),
    ):
        if spec.get(key):
            yield refusal(table, key, what=f"`{key}`", advice=advice)
    policy = spec.get("schema_policy") or dig(config.settings, ("defaults", "schema_policy"))
    if policy in ("fail", "ignore") and strategy != "replace":
        advice = "Lakeflow adds new columns. Set `evolve`, and name the columns in the logic."
        yield refusal(table, "schema_policy", what=f"`schema_policy: {policy}`", advice=advice)
    if streams and (strategy == "replace" or mode_of(spec) == "snapshot_cdc"):
        what = "`strategy: replace`" if strategy == "replace" else "`snapshot`"
        advice = "A stream gives only the new rows. Read a batch, or append."
        yield refusal(table, "strategy", what=f"{what} on a stream", advice=advice)
    if not is_scd(spec):
        for key in (key for key, value in merge.items() if value):
            advice = "Only scd1 and scd2 merge rows. Remove it, or filter in the logic."
            what = f"`{key}` with `strategy: {strategy}`"
            yield refusal(table, "merge", key, what=what, advice=advice)
    elif strategy == "scd2" and merge.get("delete_mode") == "hard":
        what, advice = "`delete_mode: hard` with scd2", "Use `soft`, which closes the version."
        yield refusal(table, "merge", "delete_mode", what=what, advice=advice)
    elif merge.get("snapshot"):
        yield from _check_snapshot(table, merge)


def _check_snapshot(table: Table, merge: dict[str, Any]) -> Iterator[Diagnostic]:
    if table.spec["strategy"] == "scd1" and merge.get("delete_mode", "soft") == "soft":
        what = "`snapshot` with scd1 and `delete_mode: soft`, the default"
        advice = "It removes the keys that a snapshot lacks. Set `delete_mode: hard`, or use scd2."
        yield refusal(table, "merge", "snapshot", what=what, advice=advice)
        return
    unguarded = {"snapshot_max_missing_ratio": 1, "snapshot_allow_empty": True}
    for key, value in unguarded.items():
        if float(merge.get(key, value)) != value:
            advice = f"It applies every snapshot. Accept that with `{key}: {str(value).lower()}`."
            what = f"`{key}: {str(merge[key]).lower()}`"
            yield refusal(table, "merge", key, what=what, advice=advice)
    if not unguarded.keys() & merge.keys() and merge.get("delete_mode") != "ignore":
        yield codes.UNGUARDED_SNAPSHOT(table.origin.at("merge", "snapshot"), table=table.name)
