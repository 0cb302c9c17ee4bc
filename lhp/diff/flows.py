"""Compares the two versions of one table or sink: its settings, and each of its flows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from lhp.diff import effects, settings, sql, steps, streams
from lhp.diff.blame import Blame
from lhp.diff.changes import Place
from lhp.diff.effects import Effect, Risk
from lhp.diff.side import MATERIALIZED_VIEW, SINK, TEST, Dataset, Flow, Side
from lhp.diff.streams import Verdict
from lhp.diff.trace import Detail, Trace, digest
from lhp.model import Action

Item = TypeVar("Item")
_SCHEMAS = ("schema", "override_schema")
_HARMLESS_EXTRAS = {"tags": "a tag", "report": "the test's reporting"}
_EXTRAS_SEEN_ELSEWHERE = ("quarantine", "external_tables", "layer", "labels", "files")
_LIKENESSES: list[Callable[[Flow], object]] = [
    lambda flow: flow.trace.logic,
    lambda flow: streams.sources(flow.trace),
    lambda flow: flow.source,
]


class Finding(NamedTuple):
    summary: str
    effect: Effect
    places: tuple[Place, ...]


def paired(
    old: list[Item], new: list[Item], *likenesses: Callable[[Item], object]
) -> list[tuple[Item, Item]]:
    """Takes the pairs that are alike out of both lists."""
    pairs = []
    for likeness in likenesses:
        waiting: dict[object, list[Item]] = {}
        for item in new if old else ():
            waiting.setdefault(likeness(item), []).append(item)
        for item in list(old) if new else ():
            if matches := waiting.get(likeness(item)):
                pairs.append((item, matches.pop(0)))
                old.remove(item)
                new.remove(pairs[-1][1])
    return pairs


@dataclass
class Versions:
    blame: Blame
    before: Dataset
    after: Dataset

    def __post_init__(self) -> None:
        self.old, self.new = self.blame.old, self.blame.new

    def findings(self) -> Iterator[Finding]:
        old, new = self.old.text(self.before), self.new.text(self.after)
        for part, before, after in zip((self._settings, self._flows), old, new, strict=True):
            for finding in part() if before != after else ():
                yield finding._replace(effect=self._for_this_kind(finding.effect))

    def _for_this_kind(self, effect: Effect) -> Effect:
        if effect.risk is not Risk.FULL_REFRESH or effect is effects.SINK_ELSEWHERE:
            return effect
        if self.after.kind == SINK:
            effect = effects.SINK_COLUMNS if effect is effects.OTHER_COLUMNS else effect
            return replace(effect, advice=effects.SINK_ADVICE)
        properties = self.new.settings(self.after).get("table_properties", {})
        if properties.get("pipelines.reset.allowed", "").lower() == "false":
            return replace(effect, advice=f"{effect.advice} {effects.RESET_REFUSED}")
        return effect

    @property
    def _is_recomputed(self) -> bool:
        kind = self.after.kind
        return kind == MATERIALIZED_VIEW or (
            kind == TEST and not self.new.creator(self.after).streaming
        )

    def _settings(self) -> Iterator[Finding]:
        sides = ((self.old, self.before), (self.new, self.after))
        old, new = (frozenset(_table_details(side, dataset)) for side, dataset in sides)
        creators = self.old.creator(self.before), self.new.creator(self.after)
        for detail, summary, effect in settings.changed_details(old, new):
            if self._is_recomputed and effect is effects.UNJUDGED:
                effect = effects.RECOMPUTED
            yield Finding(summary, effect, self.blame.of(*creators, detail.key))
        for key in _SCHEMAS:
            ddl, next_ddl = (side.settings(dataset).get(key, "") for side, dataset in sides)
            if ddl != next_ddl and sql.words(ddl) != sql.words(next_ddl):
                verdict = Verdict("the declared columns change", effects.HARMLESS)
                if not self._is_recomputed:
                    verdict = _declared(ddl, next_ddl, is_whole=key == "schema") or verdict
                yield Finding(verdict.summary, verdict.effect, self.blame.of(*creators, "_schema"))

    def _flows(self) -> Iterator[Finding]:
        old, new = self.old.flows(self.before), self.new.flows(self.after)
        # Only a flow that has lost its own query can have given it to another.
        left = [f for n, f in old.items() if n not in new or new[n].trace.logic != f.trace.logic]
        for flow in (flow for name, flow in new.items() if name in old):
            if giver := _giver(old[flow.name], flow, left):
                summary = f"the sources are reordered: '{flow.name}' reads that of '{giver.name}'"
                places = self.blame.of(self.old.actions[giver.writer], self._writer(flow), "source")
                yield Finding(summary, effects.FLOWS_REORDERED, places)
            else:
                yield from self._same_flow(old[flow.name], flow)
        removed = [flow for name, flow in old.items() if name not in new]
        added = [flow for name, flow in new.items() if name not in old]
        is_only = len(old) == len(new) == 1
        for before, after in paired(removed, added, *_LIKENESSES, lambda _: is_only or object()):
            yield self._renamed(before, after)
        for flow in removed:
            places = self.blame.places(self.old.actions[flow.writer].origin, self.old)
            yield Finding(f"{self._what(flow)} is removed", effects.FLOW_REMOVED, places)
        for flow in added:
            places = self.blame.places(self._writer(flow).origin, self.new)
            if any(flow.trace.logic == other.trace.logic for other in left):
                summary = f"{self._what(flow)} takes over the source of another flow"
                yield Finding(summary, effects.FLOWS_REORDERED, places)
            else:
                yield Finding(f"{self._what(flow)} is added", effects.NEW_FLOW, places)

    def _writer(self, flow: Flow) -> Action:
        return self.new.actions[flow.writer]

    def _what(self, flow: Flow) -> str:
        return f"the flow '{flow.name}'" if flow.name else f"the {self.after.kind}"

    def _renamed(self, before: Flow, after: Flow) -> Finding:
        was, now = self.old.actions[before.writer], self._writer(after)
        if not before.name:
            keep = "Leave out `flow_name`."
        elif len(now.flows) == 1:
            keep = f"Set `flow_name: {before.name}` on the action to keep the checkpoint."
        elif len(was.flows) > 1:
            keep = f"Set `flow_name: {before.name.rpartition('_')[0]}` on the action."
        else:
            keep = (
                "Several sources number their flows. Keep one action with one source and"
                f" `flow_name: {before.name}`, and give each other source an action of its own."
            )
        old_name, new_name = (flow.name or self.after.name for flow in (before, after))
        summary = f"the flow '{old_name}' is renamed to '{new_name}'"
        key = "name" if was.name != now.name else "source"
        places = self.blame.places(
            now.origin.at("flow_name" if "flow_name" in now.spec else key), self.new
        )
        return Finding(summary, effects.FLOW_RENAMED.filled(keep=keep), places)

    def _same_flow(self, before: Flow, after: Flow) -> Iterator[Finding]:
        judge = _recomputed if self._is_recomputed else streams.judge
        for verdict in judge(before.trace, after.trace, self._what(after)):
            effect = verdict.effect
            if effect is effects.NEW_ROWS_ONLY and self._writer(after).spec.get("once"):
                effect = effects.NEXT_REFRESH_ONLY
            yield Finding(verdict.summary, effect, self._cause(before, after, verdict))

    def _cause(self, before: Flow, after: Flow, verdict: Verdict) -> tuple[Place, ...]:
        """The first view that differs in what the verdict is about, or else the write."""
        known = [verdict.facet(self.old.traces[index]) for index in before.chain]
        former = {self.old.graph.label(index): index for index in before.chain}
        for index in after.chain:
            action, facet = self.new.actions[index], verdict.facet(self.new.traces[index])
            if (twin := former.get(self.new.graph.label(index))) is not None:
                if facet != verdict.facet(self.old.traces[twin]):
                    return self.blame.of(self.old.actions[twin], action, verdict.key)
            elif facet and facet not in known:
                named = {self.old.actions[i].name: self.old.actions[i] for i in before.chain}
                return self.blame.of(named.get(action.name), action)
        return self.blame.of(self.old.actions[before.writer], self._writer(after), verdict.key)


def _giver(before: Flow, after: Flow, left: Sequence[Flow]) -> Flow | None:
    """The other flow whose source this one has now."""
    for likeness in _LIKENESSES if before.trace.logic != after.trace.logic else ():
        if likeness(before) != likeness(after):
            for other in left:
                if other is not before and likeness(other) == likeness(after):
                    return other
    return None


def _recomputed(old: Trace, new: Trace, what: str) -> Iterator[Verdict]:
    if old.logic != new.logic:
        effect = effects.RECOMPUTED
        lost = [name for name in old.columns if name[0] != "*" and not new.column(name)]
        if lost:
            effect = replace(effect, advice=f"Its readers lose {', '.join(lost)}.")
        yield Verdict(f"the query of {what} changes", effect, key="sql")
    # The options of another source are no news.
    for verdict in streams.detail_verdicts(old, new) if old.sources == new.sources else ():
        if verdict.effect.certain or old.logic == new.logic:
            yield replace(verdict, effect=effects.RECOMPUTED)


def _table_details(side: Side, dataset: Dataset) -> Iterator[Detail]:
    given = side.settings(dataset)
    yield from settings.argument_details({k: v for k, v in given.items() if k not in _SCHEMAS})
    if dataset.kind == SINK:
        yield from steps.sink_details(side.step(dataset.writers[0]))
    for key, value in side.creator(dataset).extras.items():
        if key in _HARMLESS_EXTRAS:
            yield Detail(_HARMLESS_EXTRAS[key], effects.HARMLESS, digest(value), key)
        elif key not in _EXTRAS_SEEN_ELSEWHERE:
            yield Detail(f"`{key}`", effects.UNJUDGED, digest(value), key)


def _declared(old: str, new: str, is_whole: bool) -> Verdict | None:
    before, after = (sql.declared_columns(ddl) if ddl else None for ddl in (old, new))
    if before is None or after is None or (not is_whole and before.keys() != after.keys()):
        return Verdict("the declared columns change", effects.UNJUDGED)
    return streams.lost_columns(before, after)
