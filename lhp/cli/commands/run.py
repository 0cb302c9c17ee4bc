from __future__ import annotations

import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lhp.cli import engine, selection, shared
from lhp.diagnostics import Problem
from lhp.run.access import SYSTEMS

if TYPE_CHECKING:
    from lhp.run.scheduler import Event
    from lhp.run.update import Outcome


@click.command("run")
@engine.engine_options
@selection.selection_options
@click.option(
    "--full-refresh",
    "--init",
    "refresh",
    is_flag=True,
    help="Rebuild the tables from their sources.",
)
@engine.workers_option
@click.option(
    "--html",
    "--live-html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A page that shows the graph, and refreshes during the run.",
)
@click.option(
    "--allow",
    type=click.Choice(list(SYSTEMS), case_sensitive=False),
    multiple=True,
    help="Let the run read from and write to this kind of system.",
)
@click.option(
    "--package",
    multiple=True,
    metavar="GROUP:ARTIFACT:VERSION",
    help="A further jar for the engine.",
)
@shared.include_tests_option
@shared.pipeline_config_option
@shared.no_progress_option
def command(refresh: bool, workers: int, html: Path | None, **given: Any) -> None:
    """Run the pipelines' code on Apache Spark, without Databricks."""
    from lhp.cli import report, run_report
    from lhp.graph.levels import nodes_at
    from lhp.run.tasks import plan_tasks

    root, start = selection.root_of(given["config"]), time.monotonic()
    result = engine.compiled(root, given)
    nodes = selection.selected(result, nodes_at(result.graph, temporary=True), given)
    tasks = plan_tasks(result.graph, (index for node in nodes.values() for index in node.actions))
    events: dict[str, Event[Outcome]] = {}
    picture = run_report.Picture(html, result, nodes, tasks) if html else None
    if picture:
        picture.draw(events)
    try:
        if tasks:
            with (
                engine.connected(root, given, result) as runner,
                run_report.progress(tasks) as show,
                engine.hiding_secrets(),
                closing(runner.run(result, tasks, workers, refresh)) as run,
            ):
                for event in run:
                    events[event.name] = event
                    show(event)
                    if picture and event.status != "skipped":
                        picture.draw(events)
    finally:
        if picture:
            picture.draw(events, is_last=True)
    errors = [event.error for event in events.values() if event.error]
    for error in errors:
        if not isinstance(error, Problem):
            raise error
    report.show(
        (d for error in errors if isinstance(error, Problem) for d in error.diagnostics), root
    )
    for line in run_report.summary(events, time.monotonic() - start):
        shared.say(line)
    click.get_current_context().exit(1 if errors else 0)
