"""The data quality transform."""

from __future__ import annotations

from lhp.codes import shape
from lhp.kinds import parts
from lhp.kinds.build import Build
from lhp.kinds.expectations import DECORATORS, read_expectations
from lhp.kinds.quarantine import quarantine


def data_quality(build: Build) -> None:
    source = parts.only_source(build, build.is_stream("stream"))
    rules = read_expectations(build, "expectations_file")
    if build.spec["mode"] == "quarantine":
        quarantine(build, source, rules)
        return
    # A preset may name the dead-letter table for those actions that want one.
    if "quarantine" in build.spec and build.is_own("quarantine"):
        advice = "Set `mode: quarantine`."
        build.fail(shape.MISPLACED_KEY, "quarantine", key="quarantine", advice=advice)
    expectations = {name: rules[action] for action, name in DECORATORS.items() if action in rules}
    parts.view(
        build, reader=parts.reader(build.streaming), source=source, expectations=expectations
    )
