"""Repeats a command whenever an input changes."""

from __future__ import annotations

import gc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from lhp.cli import report
from lhp.diagnostics import Problem


def watch(root: Path, run: Callable[[], None], outputs: tuple[str, ...] = ()) -> None:
    import watchfiles

    ignored = [
        root / folder for folder in (".lhp", ".databricks", "generated", "resources/lhp", *outputs)
    ]
    ignored = [folder for folder in ignored if folder != root]
    style = click.get_current_context().meta.get("format", "text")
    usual = watchfiles.DefaultFilter()

    def is_input(change: watchfiles.Change, path: str) -> bool:
        return usual(change, path) and not any(
            Path(path).is_relative_to(folder) for folder in ignored
        )

    # The first timeout comes once the watcher is in place, so no edit during the first run is lost.
    events = watchfiles.watch(root, watch_filter=is_input, rust_timeout=50, yield_on_timeout=True)
    with suppress(KeyboardInterrupt):
        for round_, changes in enumerate(events):
            if changes or not round_:
                try:
                    run()
                except Problem as problem:
                    report.show(problem.diagnostics, root, style)
                except click.exceptions.Exit:
                    pass
                gc.collect()
                click.echo("Watching for changes. Press Ctrl-C to stop.", err=True)
