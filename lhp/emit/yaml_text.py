"""Data as the YAML that a bundle reads."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

import yaml
from yaml import events

# The Databricks CLI reads more forms as numbers or flags than PyYAML does.
_NOT_TEXT_IN_GO = re.compile(r"[-+]?(0[oOxXbB][\da-fA-F_]+|[_.]*\d[\d_.]*([eE][-+]?\d+)?)|[yYnN]")
_RESOLVE: Any = yaml.resolver.Resolver().resolve
_MAPPING = events.MappingStartEvent(None, None, True), events.MappingEndEvent()
_LIST = events.SequenceStartEvent(None, None, True), events.SequenceEndEvent()


def dump(data: Any) -> str:
    """Feeds the emitter directly, since thousands of resources repeat the same few words."""
    stream: list[events.Event] = [events.StreamStartEvent(), events.DocumentStartEvent()]
    _add(data, stream)
    stream += events.DocumentEndEvent(), events.StreamEndEvent()
    text: str = yaml.emit(stream, Dumper=yaml.CSafeDumper, allow_unicode=True, width=10_000)
    return text


def _add(data: Any, stream: list[events.Event]) -> None:
    if isinstance(data, dict):
        stream.append(_MAPPING[0])
        for key, item in data.items():
            stream.append(_scalar(key))
            _add(item, stream)
        stream.append(_MAPPING[1])
    elif isinstance(data, list):
        stream.append(_LIST[0])
        for item in data:
            _add(item, stream)
        stream.append(_LIST[1])
    else:
        stream.append(_scalar(data))


@lru_cache(maxsize=4096, typed=True)
def _scalar(value: Any) -> events.Event:
    if not isinstance(value, str):
        text = yaml.representer.SafeRepresenter().represent_data(value).value
        return events.ScalarEvent(None, None, (True, False), text)
    is_plain = _RESOLVE(yaml.ScalarNode, value, (True, False)).endswith(":str")
    is_plain = is_plain and not _NOT_TEXT_IN_GO.fullmatch(value)
    return events.ScalarEvent(None, None, (is_plain, True), str(value))
