"""The `%{variables}` of a flowgroup or of a blueprint's instance."""

from __future__ import annotations

import re
from typing import Any

from lhp.codes import expansion as codes
from lhp.codes import files
from lhp.project.files import MAX_FILE_BYTES
from lhp.project.site import TextProblem
from lhp.project.yaml_reader import MAX_DEPTH

_VARIABLE = re.compile(r"%\{([\w-]+)\}")


class Variables:
    """Unknown names stay, since only their place tells whether that is a mistake."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values
        self._resolved: dict[str, Any] = {}
        self._open: list[str] = []
        self._budget = MAX_FILE_BYTES

    def fill(self, data: Any) -> Any:
        if type(data) is dict:
            return {
                str(self.fill(key)) if "%{" in key else key: (
                    item if type(item) is str and "%{" not in item else self.fill(item)
                )
                for key, item in data.items()
            }
        if type(data) is list:
            return [self.fill(item) for item in data]
        if not isinstance(data, str) or "%{" not in data:
            return data
        if data[2:-1] in self._values and _VARIABLE.fullmatch(data):
            return self._value(data[2:-1])
        return _VARIABLE.sub(self._text, data)

    def _text(self, match: re.Match[str]) -> str:
        if match[1] not in self._values:
            return match[0]
        value = self._value(match[1])
        if isinstance(value, dict | list):
            raise TextProblem(codes.NOT_TEXT, token=match[0])
        return value or ""

    def _value(self, name: str) -> Any:
        if name not in self._resolved:
            if name in self._open:
                raise TextProblem(codes.TOKEN_CYCLE, path=" → ".join([*self._open, name]))
            if len(self._open) >= MAX_DEPTH:
                raise TextProblem(
                    files.PAST_LIMIT, what="the nesting of variables", limit=MAX_DEPTH
                )
            self._open.append(name)
            self._resolved[name] = self.fill(self._values[name])
            self._open.pop()
        value = self._resolved[name]
        self._budget -= len(value if isinstance(value, str) else str(value))
        if self._budget < 0:
            raise TextProblem(files.PAST_LIMIT, what="the text of variables", limit="16 MB")
        return value
