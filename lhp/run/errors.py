"""From an exception to a diagnostic at the YAML, SQL or Python line that caused it."""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from types import FrameType
from typing import Any

from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame

from lhp.diagnostics import Problem
from lhp.model import Action, Flowgroup, Origin
from lhp.project.files import Files
from lhp.project.site import dig
from lhp.run.access import GENERATED

Place = tuple[str, int]
"""A file, as a traceback names it, and a line in it."""

_WRAPPER = re.compile(
    r"\[(STREAM_FAILED|TASK_WRITE_FAILED|FAILED_READ_FILE.NO_HINT|WRITING_JOB_\w+|FAILED_JDBC\.\w+)\]"
    r"|Job aborted|Exception thrown in awaitResult"
)
_CAUSE = re.compile(r"^Caused by: [\w.$]+: (.*?)(?=\n\tat |\nCaused by: |\Z)", re.M | re.S)
_JAVA = re.compile(r"^\((?:[\w$]+\.)+[\w$]+\) |\b(?:[a-z]\w*\.){2,}\w*(?:Exception|Error): ")
_END = re.compile(r"\s*SQLSTATE: |\n\tat |\n+== |; line \d+ pos|;\n|\nSearch path")
_SQL_LINE = re.compile(r"(?:; |\()line (\d+)(?:,| pos)")
_SQL_EXCERPT = re.compile(r"== SQL \(line \d+, position \d+\) ==\n(?:\.\.\.)?(.*?)(?:\.\.\.)?\n")
_PYTHON_PLACE = re.compile(r'File "([^"\n]+)", line (\d+)|was called from\n(.+):(\d+)')
_REFRESH = "If the change is meant, pass --full-refresh."
_FUNCTION = "If only Databricks has this function, the table cannot run locally."
_ADVICE = {
    "DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE": _REFRESH,
    "DELTA_FAILED_TO_MERGE_FIELDS": _REFRESH,
    "DELTA_SCHEMA_CHANGED": _REFRESH,
    "STATE_STORE_": _REFRESH,
    "sources in the checkpoint offsets": _REFRESH,
    "DELTA_SOURCE_": "Rows of the source changed. Read its change feed, or pass --full-refresh.",
    "DELTA_INVALID_CHARACTERS": "Rename it, or set the table's delta.columnMapping.mode to name.",
    "UNRESOLVED_ROUTINE": _FUNCTION,
    "UNRESOLVABLE_TABLE_VALUED": _FUNCTION,
    "No suitable driver": "Name the driver's jar with --package GROUP:ARTIFACT:VERSION.",
}


def full_text(error: BaseException) -> str:
    """All that an error says, with its causes."""
    if not isinstance(error, PySparkException):
        return f"{type(error).__name__}: {error}"
    message = getattr(error, "_message", None) or str(error)
    return f"{message}\n{getattr(error, '_stacktrace', None) or ''}"


def reason(error: BaseException) -> str:
    """What went wrong, in the words of Spark or Python, without any stack or plan."""
    text = full_text(error)
    if not isinstance(error, PySparkException):
        return " ".join(text.split())
    if raised := re.findall(r"^\w[\w.]*(?:Error|Exception): .*", _worker_traceback(text), re.M):
        return str(raised[-1])
    messages = [getattr(error, "_message", None) or str(error), *_CAUSE.findall(text)]
    messages = [_JAVA.sub("", message).strip() for message in messages]
    chosen = next((m for m in messages if not _WRAPPER.match(m)), messages[-1])
    file = re.search(r"error while reading file (\S+)\.", text)
    return " ".join(_END.split(chosen)[0].split()) + (f" (in {file[1]})" if file else "")


def _worker_traceback(text: str) -> str:
    return text.partition("Traceback (most recent call last):")[2].partition("\tat ")[0]


def advice(error: BaseException) -> str:
    text = full_text(error)
    return next((advice for sign, advice in _ADVICE.items() if sign in text), "")


def places(error: BaseException) -> list[Place]:
    """The lines of Python that led to an error, the innermost first."""
    found = [(f.filename, f.lineno or 0) for f in traceback.extract_tb(error.__traceback__)]
    for match in _PYTHON_PLACE.finditer(full_text(error)):
        found.append((match[1] or match[3], int(match[2] or match[4])))
    return found[::-1]


def first_invalid_step(function: Callable[[], Any], files: Collection[str]) -> list[Place]:
    """Spark Connect checks a plan only when it is used, long after the line that spoilt it."""
    steps: list[tuple[DataFrame, Place]] = []

    def note(frame: FrameType, event: str, result: Any) -> None:
        caller = frame.f_back
        if event == "return" and caller and caller.f_code.co_filename in files:
            place = caller.f_code.co_filename, caller.f_lineno
            steps.extend([(result, place)] if isinstance(result, DataFrame) else [])

    sys.setprofile(note)
    try:
        with suppress(Exception):
            function()
    finally:
        sys.setprofile(None)
    for df, place in steps:
        try:
            df.schema  # noqa: B018
        except AnalysisException:
            return [place]
    return []


class Sources:
    """Leads from executed text back to what users wrote."""

    def __init__(self, files: Files, flowgroup_of: Callable[[Action], Flowgroup]) -> None:
        self._files, self._flowgroup_of = files, flowgroup_of

    def of_error(
        self, error: BaseException, action: Action, others: Sequence[Action], found: list[Place]
    ) -> Origin:
        """`others` are the actions whose steps are in the plan that `action` was running."""
        for own in (action, *others):
            if origin := next(self._in_python(own, found, own is action), None):
                return origin
        text = full_text(error)
        if line := _SQL_LINE.search(text):
            number, excerpt = int(line[1]), _SQL_EXCERPT.search(text)
            for own in (action, *others):
                sql, origin = self._query(own)
                is_analysis = own is action and isinstance(error, AnalysisException)
                is_quoted = excerpt and _share_text(excerpt[1], _line(sql, number))
                if sql and (is_analysis or is_quoted):
                    return origin.at(line=number)
        if name := re.search(r"with name (?:`[^`]+`\.)*`([^`]+)`", text):
            return self.of_word(action, name[1])
        return action.origin

    def of_word(self, action: Action, word: str) -> Origin:
        """The first setting of an action, or line in a file of its rules, that holds a word."""
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.I)
        settings = {key: value for key, value in action.spec.items() if key != "resolved"}
        for path, value in _texts(settings, ()):
            if str(path[-1]) in ("expectations_file", "schema_file"):
                for number, line in enumerate(self._lines(value), 1):
                    if pattern.search(line):
                        return Origin(value, line=number, via=action.origin.at(*path))
            elif path[0] not in ("name", "target") and pattern.search(value):
                return action.origin.at(*path)
        return action.origin

    def _query(self, action: Action) -> tuple[str, Origin]:
        """The text is empty for an action without SQL."""
        if query := dig(action.spec, ("resolved", "query")):
            for path, value in _texts(action.spec, ()):
                if path[-1] == "sql":
                    return query, action.origin.at(*path)
                if path[-1] == "sql_path":
                    return query, Origin(value, via=action.origin.at(*path))
        if (logic := str(action.spec.get("logic"))).lower().endswith(".sql"):
            return "\n".join(self._lines(logic)), Origin(logic, via=action.origin.at("logic"))
        return "", action.origin

    def _in_python(self, action: Action, found: list[Place], is_running: bool) -> Iterator[Origin]:
        flowgroup = self._flowgroup_of(action)
        modules = {module.origin.file: module for module in flowgroup.modules}
        for file, number in found:
            if file in modules:
                executed, origin = modules[file].text, modules[file].origin
                written = self._lines(file)
            elif file == GENERATED and is_running and (inline := self._inline(action)):
                executed, (written, origin) = flowgroup.code, inline
            elif file == action.spec.get("logic"):
                yield Origin(file, line=number, via=action.origin.at("logic"))
                continue
            else:
                continue
            if line := _most_alike(_line(executed, number), number, written):
                yield origin.at(line=line)

    def _inline(self, action: Action) -> tuple[list[str], Origin] | None:
        """The users' Python that generated code holds."""
        if text := dig(action.spec, path := ("write_target", "batch_handler")):
            return text.split("\n"), action.origin.at(*path)
        for key in (("write_target", "module_path"), ("logic",)):
            if str(file := dig(action.spec, key)).lower().endswith(".py"):
                return self._lines(file), Origin(file, via=action.origin.at(*key))
        return None

    def _lines(self, file: str) -> list[str]:
        try:
            return self._files.text(file).split("\n")
        except Problem:
            return []


def _texts(data: Any, path: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], str]]:
    if isinstance(data, str):
        yield path, data
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _texts(value, (*path, key))


def _line(text: str, number: int) -> str:
    return "".join(text.split("\n")[number - 1 : number])


def _share_text(excerpt: str, line: str) -> bool:
    """An excerpt may hold the local name of a table."""
    pieces = re.split(r"\blhp_\w*\S*", excerpt)
    return max(pieces, key=len).strip() in line


def _most_alike(line: str, number: int, written: list[str]) -> int:
    """Tokens, imports and formatting change and move the lines of users' code."""

    def likeness(index: int) -> tuple[float, int]:
        first, second = (re.sub(r"[\s'\"]", "", text) for text in (line, written[index]))
        ratio = 0.9 if first and first != second and first in second else 0
        return ratio or SequenceMatcher(None, first, second).ratio(), -abs(index + 1 - number)

    best = max(range(len(written)), key=likeness, default=None)
    return best + 1 if best is not None and likeness(best)[0] > 0.6 else 0
