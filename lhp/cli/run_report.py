"""Shows a run while it goes on, and sums it up."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lhp.cli import shared
from lhp.cli.report import printable
from lhp.run.scheduler import Event

if TYPE_CHECKING:
    from lhp.compile.result import Compilation
    from lhp.graph.levels import Nodes
    from lhp.run.tasks import Task
    from lhp.run.update import Outcome

_LABELS = {
    "succeeded": ("done", "green"),
    "failed": ("failed", "red"),
    "skipped": ("skipped", "yellow"),
}
_WORST_FIRST = ("failed", "running", "skipped", "waiting", "succeeded")


def describe(event: Event[Outcome]) -> str:
    if event.status == "skipped":
        return f"after {event.cause}"
    parts = [shared.counted(event.result.rows, "row")] if event.result else []
    parts.append(f"{event.seconds:.1f} s")
    if event.result:
        for count in event.result.expectations:
            verb = "dropped" if count.action == "drop" else "failed"
            parts.append(f"{count.name}: {count.violations:,} {verb}")
        parts += dict.fromkeys(event.result.notes)
    return "" if event.status == "running" else ", ".join(parts)


@contextmanager
def progress(names: Collection[str]) -> Iterator[Callable[[Event[Outcome]], None]]:
    """Prints a line for each table as it ends. A terminal also shows those that are running."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    is_live = sys.stdout.isatty() and not click.get_current_context().meta.get("no_progress")
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    live = Progress(*columns, console=Console(), transient=True, disable=not is_live)
    width, bars = min(60, max(map(len, names), default=0)), {}

    def show(event: Event[Outcome]) -> None:
        name = printable(event.name)
        if event.status == "running":
            bars[event.name] = live.add_task(name, total=None)
            return
        if event.name in bars:
            live.remove_task(bars.pop(event.name))
        label, colour = _LABELS[event.status]
        line = f"{click.style(f'{label:8}', fg=colour)}{name:{width}}  {printable(describe(event))}"
        click.echo(line, file=sys.stdout, color=is_live or None)

    if is_live:
        with live:
            yield show
    else:
        yield show


def summary(events: Mapping[str, Event[Outcome]], seconds: float) -> Iterator[str]:
    counts = Counter(event.status for event in events.values())
    yield f"Updated {shared.counted(counts['succeeded'], 'table')} in {seconds:.1f} s."
    for status in ("failed", "skipped"):
        if names := sorted(name for name, event in events.items() if event.status == status):
            yield f"{status.capitalize()}: {printable(', '.join(names))}"


class Picture:
    """The page of `lhp graph`, with the state of each table."""

    def __init__(
        self, path: Path, result: Compilation, nodes: Nodes, tasks: Mapping[str, Task]
    ) -> None:
        from lhp.emit.page import Page

        self._path = path
        self._page = Page(result.graph, nodes, result.project.files, result.project.name)
        owner = {index: name for name, task in tasks.items() for index in task.actions}
        self._tasks: dict[str, list[str]] = defaultdict(list)
        for name, node in nodes.items():
            self._tasks[name] += [owner[index] for index in node.actions if index in owner]

    def draw(self, events: Mapping[str, Event[Outcome]], *, is_last: bool = False) -> None:
        status, notes = {}, {}
        for name, tasks in self._tasks.items():
            states = [events[task].status if task in events else "waiting" for task in tasks]
            status[name] = min(states, key=_WORST_FIRST.index, default="")
            notes[name] = "; ".join({describe(events[t]): 0 for t in tasks if t in events})
        draft = self._path.with_name(f".{self._path.name}.new")
        try:
            page = self._page.render(status, notes, refresh=not is_last)
            draft.write_text(page, encoding="utf-8", errors="backslashreplace")
            draft.replace(self._path)
        except OSError as error:
            raise click.FileError(str(self._path), error.strerror) from None
