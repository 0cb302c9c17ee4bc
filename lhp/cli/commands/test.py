from __future__ import annotations

from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lhp.cli import engine, selection, shared
from lhp.diagnostics import Problem, suggest

if TYPE_CHECKING:
    from lhp.compile.result import Compilation
    from lhp.run.unit_tests import UnitTest


@click.command("test")
@click.argument("names", nargs=-1)
@engine.engine_options
@selection.selection_options
@engine.workers_option
@click.option(
    "--junit-xml",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the results here.",
)
@shared.pipeline_config_option
@shared.no_progress_option
def command(names: tuple[str, ...], workers: int, junit_xml: Path | None, **given: Any) -> None:
    """Run the unit tests in unit_tests/, or those whose NAMES match, on Apache Spark."""
    from lhp.run.engine import require_spark

    root = selection.root_of(given["config"])
    require_spark()
    from lhp.cli import unit_report
    from lhp.run.scheduler import schedule
    from lhp.run.trial import try_out
    from lhp.run.unit_tests import read_tests

    result = engine.compiled(root, given, judged=False)
    tests = {test.name: test for test in read_tests(result, result.found)} if result.ok else {}
    shared.judge(result)
    tests = _chosen(result, tests, names, given)
    results = []
    if tests:
        with engine.connected(root, given, result) as runner, engine.hiding_secrets():
            work = schedule(
                dict.fromkeys(tests, ()), lambda n: try_out(runner, result, tests[n]), workers
            )
            with closing(work):
                for event in work:
                    if event.error and not isinstance(event.error, Problem):
                        raise event.error
                    if event.status != "running":
                        results.append(unit_report.show(tests[event.name], event, root))
    if junit_xml:
        unit_report.write_junit(junit_xml, result.project.name, results)
    failed = sum(not own.passed for own in results)
    shared.say(f"{shared.counted(len(results) - failed, 'test')} passed, {failed} failed.")
    click.get_current_context().exit(1 if failed else 0)


def _chosen(
    result: Compilation,
    tests: dict[str, UnitTest],
    patterns: tuple[str, ...],
    given: dict[str, Any],
) -> dict[str, UnitTest]:
    """A selector chooses the tests of its tables, and of the views that those read."""
    from lhp.graph.levels import nodes_at

    def matches(name: str, pattern: str) -> bool:
        return name == pattern or fnmatchcase(name, pattern)

    for pattern in patterns:
        if not any(matches(name, pattern) for name in tests):
            raise click.UsageError(
                f"There is no test '{pattern}'. {suggest(pattern, tests)}".strip()
            )
    nodes = nodes_at(result.graph, temporary=True)
    chosen = selection.selected(result, nodes, given)
    actions = {index for node in chosen.values() for index in (*node.actions, *node.views)}
    return {
        name: test
        for name, test in tests.items()
        if any(matches(name, pattern) for pattern in patterns or ("*",))
        and (len(chosen) == len(nodes) or actions.intersection(test.target.actions))
    }
