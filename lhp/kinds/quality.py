"""The data quality transform."""

from __future__ import annotations

from lhp.kinds import parts
from lhp.kinds.build import Build
from lhp.kinds.expectations import DECORATORS, read_expectations


def data_quality(build: Build) -> None:
    source = parts.only_source(build, build.is_stream("stream"))
    rules = read_expectations(build, "expectations_file")
    expectations = {name: rules[action] for action, name in DECORATORS.items() if action in rules}
    parts.view(
        build, reader=parts.reader(build.streaming), source=source, expectations=expectations
    )
