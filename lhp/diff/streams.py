"""Whether a stream can go on from its checkpoint, given its trace before and after."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import methodcaller

from lhp.diff import effects, settings
from lhp.diff.effects import Effect
from lhp.diff.trace import DROPPED, POSITION, REST, Column, Source, Trace


@dataclass(frozen=True)
class Verdict:
    summary: str
    effect: Effect
    facet: Callable[[Trace], object] = lambda trace: trace.logic
    """What differs. The first view in which it does is where the change was written."""
    key: str = ""


def sources(trace: Trace) -> tuple[Source, ...]:
    """Those that a checkpoint knows. A batch flow has only batch sources."""
    return trace.streams or trace.sources


def judge(old: Trace, new: Trace, what: str) -> Iterator[Verdict]:
    """`what` names the flow. Of the changes to its query, only the gravest is given."""
    if verdict := _other_sources(sources(old), sources(new), what):
        yield verdict
        return
    details = list(detail_verdicts(old, new))
    unjudged = any(not verdict.effect.certain for verdict in details)
    if old.state != new.state:
        summary = f"an aggregation, join or other step with state changes in {what}"
        yield Verdict(summary, effects.OTHER_STATE, lambda trace: trace.state, "sql")
    elif (verdict := lost_columns(old.columns, new.columns)) and (
        verdict.effect.certain or not unjudged
    ):
        yield verdict
    elif old.logic != new.logic and not unjudged:
        query = Verdict(f"the query of {what} changes", effects.NEW_ROWS_ONLY, key="sql")
        yield _other_key(old, new) or query
    yield from details


def _other_key(old: Trace, new: Trace) -> Verdict | None:
    """New rows would no longer match or follow those that the table has."""
    for name in sorted({*old.keys, *new.keys}):
        before, after = old.column(name), new.column(name)
        if before and after and before.value != after.value:
            summary = f"the CDC key or sequence '{name}' is computed in another way"
            return Verdict(summary, effects.OTHER_ROWS, methodcaller("column", name), "sql")
    return None


def detail_verdicts(old: Trace, new: Trace) -> Iterator[Verdict]:
    changed = settings.changed_details(old.details, new.details)
    labels = {detail.label for detail, _, _ in changed}
    for detail, summary, effect in changed:
        code = detail.label.removeprefix("the input of ")
        if code == detail.label or code not in labels:

            def facet(trace: Trace, label: str = detail.label) -> object:
                return {other.value for other in trace.details if other.label == label}

            yield Verdict(summary, effect, facet, detail.key)


def _other_sources(old: Sequence[Source], new: Sequence[Source], what: str) -> Verdict | None:
    if old == new:
        return None
    has_checkpoint = any(source.streaming for source in (*old, *new))
    if sorted(old) == sorted(new):
        if not has_checkpoint:
            return None
        return Verdict(f"the sources of {what} are reordered", effects.FLOWS_REORDERED, sources)
    before, after = (", ".join(source.label for source in side) for side in (old, new))
    how = f"from {before or 'none'} to {after or 'none'}" if before != after else f"({after})"
    effect = effects.OTHER_SOURCE if has_checkpoint else effects.OTHER_ROWS
    return Verdict(f"the source of {what} changes {how}", effect, sources, "source")


def lost_columns(old: Mapping[str, Column], new: Mapping[str, Column]) -> Verdict | None:
    """A table takes new columns, but keeps those that it has, with their types."""
    verdicts = list(_column_verdicts(Trace("", old), Trace("", new)))
    return min(verdicts, key=lambda verdict: not verdict.effect.certain, default=None)


def _column_verdicts(old: Trace, new: Trace) -> Iterator[Verdict]:
    def verdict(key: str, summary: str, effect: Effect) -> Verdict:
        return Verdict(summary, effect, lambda t: getattr(t.columns.get(key), "type", None), "sql")

    for key in {**old.columns, **new.columns}:
        before, after = old.columns.get(key), new.columns.get(key)
        if key == REST:
            if before and (not after or after.type != before.type):
                yield verdict(key, "columns that no query names may change", effects.UNJUDGED)
        elif key.startswith(REST):
            name = key[1:].removesuffix(POSITION)
            is_new = not before and key.endswith(POSITION) and not old.column(name)
            is_back = before == DROPPED and not after
            if (before and before.type) != (after and after.type) and not is_new and not is_back:
                what = "position of" if key.endswith(POSITION) else "rule for"
                yield verdict(key, f"the {what} the column '{name}' changes", effects.UNJUDGED)
        elif before:
            after = new.column(key)
            # `f(x) AS x, * EXCEPT (x)` drops it only to replace it.
            is_left_out = key not in new.columns and new.columns.get(REST + key) == DROPPED
            if after is None or is_left_out:
                summary = f"the column '{key}' is dropped or renamed"
                yield verdict(key, summary, effects.OTHER_COLUMNS)
            elif before.type != after.type and before.type.isupper() and after.type.isupper():
                summary = f"the column '{key}' changes from {before.type} to {after.type}"
                yield verdict(key, summary, effects.OTHER_COLUMNS)
            elif before.type != after.type:
                yield verdict(key, f"the column '{key}' may change its type", effects.UNJUDGED)
