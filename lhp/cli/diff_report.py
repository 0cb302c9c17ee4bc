"""Prints what changed since a commit, as text, markdown or JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby

import click

from lhp.cli import diff_markdown as markdown
from lhp.cli.report import printable
from lhp.diff import Change, Report, Risk
from lhp.diff.changes import Place

_SHOWN = 10
_COLOURS = {Risk.SAFE: "green", Risk.FULL_REFRESH: "yellow", Risk.DESTRUCTIVE: "red"}

Quote = Callable[[str], str]


def render(report: Report, style: str, everything: bool) -> str:
    if style == "json":
        counts = Counter(change.effect.risk for change in report.changes)
        summary = {risk.name.lower(): counts[risk] for risk in Risk}
        changes = [_as_json(change) for change in report.changes]
        whole = {"against": report.ref, "commit": report.commit, "summary": summary}
        return json.dumps(whole | {"changes": changes}, indent=2)
    limit = None if everything else _SHOWN
    if style == "markdown":
        return markdown.comment(list(_as_markdown(report, limit)))
    return "\n".join(_as_text(report, limit))


def _groups(changes: Sequence[Change]) -> list[list[Change]]:
    """What happens to many tables, as through a template, is explained once."""
    groups: dict[object, list[Change]] = {}
    for change in changes:
        groups.setdefault((change.summary, change.effect), []).append(change)
    return list(groups.values())


def _as_text(report: Report, limit: int | None) -> Iterator[str]:
    quote = cache(printable)  # the same tables are downstream of many changes
    for group in _groups(report.changes):
        summary, effect = group[0].summary, group[0].effect
        label = effect.risk.label if effect.certain else f"{effect.risk.label} (cannot be judged)"
        title = click.style(label, fg=_COLOURS[effect.risk], bold=True)
        yield f"{title}: {click.style(printable(summary), bold=True)}"
        yield from (f"  {line}" for line in _listed(group, report.ref, limit, quote, ""))
        if effect.outcome:
            yield f"  {click.style('effect', fg='cyan')}: {printable(effect.outcome)}"
        if effect.advice:
            yield f"  {click.style('help', fg='cyan')}: {printable(effect.advice)}"
        yield ""
    yield _totals(report, printable)


def _as_markdown(report: Report, limit: int | None) -> Iterator[str]:
    yield f"### lhp diff\n\n{_totals(report, markdown.code)}"
    for risk, changes in groupby(report.changes, lambda change: change.effect.risk):
        yield f"#### {risk.label.capitalize()}"
        for group in _groups(list(changes)):
            summary, effect = group[0].summary, group[0].effect
            title = markdown.prose(summary[0].upper() + summary[1:])
            title += "" if effect.certain else " (cannot be judged)"
            yield f"**{title}.** {markdown.prose(effect.outcome)}".rstrip()
            yield "\n".join(_listed(group, report.ref, limit, markdown.code, "- "))
            if effect.advice:
                yield f"> {markdown.prose(effect.advice)}"


def _listed(
    group: Sequence[Change], ref: str, limit: int | None, quote: Quote, bullet: str
) -> Iterator[str]:
    """A table that is at risk is always named."""
    shown = group[:limit] if group[0].effect.risk is Risk.SAFE else group
    for change in shown:
        for index, line in enumerate(_about(change, ref, limit, quote)):
            yield f"{'  ' if index else ''}{bullet}{line}"
    if count := len(group) - len(shown):
        yield f"{bullet}and {count:,} more, which --show-details lists"


def _about(change: Change, ref: str, limit: int | None, quote: Quote) -> list[str]:
    """The lines that say which table a change is about, where it is written, and whom it hits."""
    subject = [f"table {quote(change.table)}"] if change.table else []
    subject += [f"pipeline {quote(change.pipeline)}"] if change.pipeline else []
    lines = [" in ".join(subject)] if subject else []
    for place in change.places:
        where = quote(f"{place.file}:{place.line}") + (f" in {quote(ref)}" if place.former else "")
        label = markdown.prose(place.label) if quote is markdown.code else quote(place.label)
        lines.append(f"{where}: {label}" if label else f"at {where}")
    if shown := change.downstream[:limit]:
        more = len(change.downstream) - len(shown)
        rest = f" and {more:,} more" if more else ""
        lines.append(f"downstream: {', '.join(map(quote, shown))}{rest}")
    return lines


def _totals(report: Report, quote: Quote) -> str:
    against = f"{quote(report.ref)} ({report.commit[:7]})"
    if not report.changes:
        return f"No changes against {against}."
    counts = Counter(change.effect.risk for change in report.changes)
    parts = (
        f"{count:,} {risk.label if count == 1 else risk.label.replace('needs', 'need')}"
        for risk, count in counts.items()
    )
    return f"Changes against {against}: {', '.join(parts)}."


def _as_json(change: Change) -> dict[str, object]:
    def position(place: Place) -> dict[str, object]:
        return {"file": place.file, "line": place.line, "in_ref": place.former}

    first = position(change.places[0]) if change.places else {"file": None, "line": None}
    return {
        "class": change.effect.risk.name.lower(),
        "certain": change.effect.certain,
        "pipeline": change.pipeline or None,
        "table": change.table or None,
        "new_pipeline": change.new_pipeline or None,
        "new_table": change.new_table or None,
        "summary": change.summary,
        "effect": change.effect.outcome,
        "advice": change.effect.advice,
        **first,
        "related": [{"message": place.label, **position(place)} for place in change.places[1:]],
        "downstream": list(change.downstream),
    }
