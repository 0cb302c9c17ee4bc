"""Data as the YAML that a bundle reads."""

from __future__ import annotations

import re
from typing import Any

import yaml


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


# The Databricks CLI reads more forms as numbers or flags than PyYAML does, so these get quotes.
_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"^([-+]?(0[oOxXbB][\da-fA-F_]+|[\d_.]*\d[\d_.]*([eE][-+]?\d+)?)|[yYnN])$"),
    list("+-.0123456789yYnN"),
)


def dump(data: Any) -> str:
    text: str = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)
    return text
