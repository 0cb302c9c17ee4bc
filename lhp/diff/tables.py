"""Matches the tables and sinks of two sides, and says what becomes of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lhp.compile import workers
from lhp.diff import effects
from lhp.diff.blame import Blame
from lhp.diff.changes import Change, Place
from lhp.diff.effects import Effect
from lhp.diff.flows import Finding, Versions, paired
from lhp.diff.side import MATERIALIZED_VIEW, SINK, TEST, Dataset, Side
from lhp.project.site import dig


class Tables:
    def __init__(self, blame: Blame) -> None:
        self.blame, self.old, self.new = blame, blame.old, blame.new
        old, new = self.old.datasets, self.new.datasets
        self.removed = [dataset for key, dataset in old.items() if key not in new]
        self.added = [dataset for key, dataset in new.items() if key not in old]
        self.pairs = [(dataset, new[key]) for key, dataset in old.items() if key in new]
        self.pairs += paired(
            self.removed,
            self.added,
            lambda d: (_family(d), d.name),
            lambda d: (_family(d), d.pipeline, self._written_by(d)),
            lambda d: (_family(d), d.pipeline, self._queries(d)),
            lambda d: (_family(d), self._written_by(d)),
        )
        self.renamed_pipelines = self._renamed_pipelines()

    def _side(self, dataset: Dataset) -> Side:
        return self.new if self.new.datasets.get(dataset.key) is dataset else self.old

    def _written_by(self, dataset: Dataset) -> object:
        action = self._side(dataset).creator(dataset)
        return action.flowgroup, action.name

    def _queries(self, dataset: Dataset) -> object:
        return frozenset(flow.trace.logic for flow in self._side(dataset).flows(dataset).values())

    def _renamed_pipelines(self) -> dict[str, str]:
        """A pipeline that is gone has become the new one that has most of its tables."""
        old, new = self.old.result.pipelines, self.new.result.pipelines
        moves = Counter((before.pipeline, after.pipeline) for before, after in self.pairs)
        ranked = reversed(moves.most_common())
        return {was: now for (was, now), _ in ranked if was not in new and now not in old}

    def changes(self) -> Iterator[Change]:
        # A token can change every table, and to place each change its file is read again.
        count = workers.count(len(self.pairs), self.new.result.options.max_workers)
        yield from workers.spread(self._changes_in, self.pairs, count)
        for dataset in self.removed:
            yield self._change(self._removal(dataset), dataset, None)
        for dataset in self.added:
            places = self.blame.places(self.new.creator(dataset).origin, self.new)
            finding = Finding(f"the {_noun(dataset)} is added", effects.HARMLESS, places)
            yield self._change(finding, None, dataset)

    def _changes_in(self, pairs: Sequence[tuple[Dataset, Dataset]]) -> list[Change]:
        return [self._change(found, *pair) for pair in pairs for found in self._findings(*pair)]

    def _findings(self, before: Dataset, after: Dataset) -> Iterable[Finding]:
        other = self._other_identity(before, after)
        # Several flows may run through one view, whose change is then still one change.
        return [other] if other else dict.fromkeys(Versions(self.blame, before, after).findings())

    def _change(self, finding: Finding, before: Dataset | None, after: Dataset | None) -> Change:
        sides = [(s, d) for s, d in ((self.old, before), (self.new, after)) if d]
        tables = [side.label(dataset) for side, dataset in sides]
        pipelines = [dataset.pipeline for _, dataset in sides]
        # Those that read a table under its old name are hit too.
        hit = sides if tables[0] != tables[-1] else sides[-1:]
        downstream = set().union(*(side.downstream(dataset) for side, dataset in hit))
        return Change(
            finding.summary,
            finding.effect,
            pipelines[0],
            tables[0],
            finding.places,
            tuple(sorted(downstream)),
            pipelines[-1] if pipelines[-1] != pipelines[0] else "",
            tables[-1] if tables[-1] != tables[0] else "",
        )

    def _removal(self, dataset: Dataset) -> Finding:
        places = self.blame.places(self.old.creator(dataset).origin, self.old)
        if dataset.pipeline not in self.new.result.pipelines:
            return self._with_its_pipeline(dataset, places)
        effect = effects.SINK_REMOVED
        if dataset.kind != SINK:
            effect = effects.TABLE_REMOVED.filled(fate=self._fate(dataset))
        return Finding(f"the {_noun(dataset)} is removed", _unless_rebuilt(dataset, effect), places)

    def _with_its_pipeline(self, dataset: Dataset, places: tuple[Place, ...]) -> Finding:
        name = dataset.pipeline
        successor = self.renamed_pipelines.get(name)
        fate = f"renamed to '{successor}'" if successor else "removed"
        summary = f"the pipeline '{name}' is {fate}"
        return Finding(summary, _unless_rebuilt(dataset, deletion(self.old, name)), places)

    def _other_identity(self, before: Dataset, after: Dataset) -> Finding | None:
        """A change after which the platform no longer takes the two for one."""
        was, now, noun = self.old.creator(before), self.new.creator(after), _noun(before)
        if before.pipeline != after.pipeline:
            places = self.blame.of_pipeline(self.new.flowgroup(after))
            if before.pipeline not in self.new.result.pipelines:
                return self._with_its_pipeline(before, places)
            summary = f"the {noun} moves to the pipeline '{after.pipeline}'"
            effect = effects.TABLE_MOVED.filled(kind=before.kind.upper(), pipeline=after.pipeline)
            if before.key != after.key:
                effect = effects.TABLE_RENAMED.filled(fate=self._fate(before))
        elif before.name != after.name:
            summary, places = f"the {noun} is renamed to {after.name}", self._naming(before, after)
            effect = effects.TABLE_RENAMED.filled(fate=self._fate(before))
        elif noun != _noun(after):
            key = "type" if before.kind != after.kind else "private"
            summary, places = f"the {noun} becomes a {_noun(after)}", self.blame.of(was, now, key)
            effect = effects.TABLE_RETYPED
        else:
            return None
        if before.kind == SINK:
            effect = effects.SINK_RESTARTED
            if "quarantine" in was.extras:
                effect = effects.QUARANTINE_RESTARTED
            effect = effect.filled(name=before.name, pipeline=before.pipeline)
        effect = effect if before.kind != after.kind else _unless_rebuilt(before, effect)
        return Finding(summary, effect, places)

    def _naming(self, before: Dataset, after: Dataset) -> tuple[Place, ...]:
        """Where the new name is written: in the action, or in the pipeline's defaults."""
        was, now = self.old.creator(before), self.new.creator(after)
        if not (was.output and now.output and was.output.table == now.output.table != ""):
            return self.blame.of(was, now, "sink_name" if before.kind == SINK else "table")
        old, new = (side.result.settings.site(after.pipeline) for side in (self.old, self.new))
        key = "catalog" if old.data.get("catalog") != new.data.get("catalog") else "schema"
        return self.blame.places(new.at(key), self.new)

    def _fate(self, dataset: Dataset) -> str:
        settings = self.new.bundle.settings(dataset.pipeline)
        drops = dig(settings, ("configuration", "pipelines.dropInactiveTables"))
        is_dropped = dataset.private or str(drops).lower() == "true"
        return effects.DROPPED if is_dropped else effects.ABANDONED


def deletion(side: Side, pipeline: str) -> Effect:
    """What it does to delete a pipeline that is deployed with the settings of `side`."""
    keeps = side.bundle.settings(pipeline).get("cascade_on_destroy") is False
    return (effects.PIPELINE_ORPHANS if keeps else effects.PIPELINE_DELETED).filled(name=pipeline)


def _family(dataset: Dataset) -> str:
    return dataset.kind if dataset.kind in (SINK, TEST) else "table"


def _noun(dataset: Dataset) -> str:
    is_private = dataset.private and _family(dataset) == "table"
    return f"private {dataset.kind}" if is_private else dataset.kind


def _unless_rebuilt(dataset: Dataset, effect: Effect) -> Effect:
    """Nobody outside reads a test or a private materialized view, and each update rebuilds it."""
    if dataset.kind == TEST or (dataset.private and dataset.kind == MATERIALIZED_VIEW):
        return replace(effects.HARMLESS, outcome="It holds nothing that an update cannot rebuild.")
    return effect
