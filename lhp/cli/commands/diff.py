from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from lhp.cli import selection, shared


@click.command("diff")
@shared.env_option(default="dev", show_default=True)
@click.option(
    "--against",
    metavar="GIT_REF",
    help="Compare by meaning with this commit, and say what deploying the change will do.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["destructive"], case_sensitive=False),
    help="With --against, exit 1 on any change that is not safe.",
)
@click.option("--exit-code", is_flag=True, help="Exit 1 on any difference.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown", "json"], case_sensitive=False),
    default="text",
    help="How to print the differences. Markdown suits a pull request comment.",
)
@click.option(
    "-s",
    "--show-details",
    is_flag=True,
    help="Show each file's changed lines, or with --against every table in full.",
)
@shared.pipeline_option
@shared.include_tests_option
@selection.config_option
@selection.catalog_option
@shared.pipeline_config_option
@shared.job_config_option
@click.option("--no-bundle", is_flag=True, help="Leave out the bundle's resources.")
@click.option("--no-job", is_flag=True, help="Leave out the job.")
@shared.speed_options
@click.pass_context
def command(ctx: click.Context, /, against: str | None, **given: Any) -> None:
    """Show what would change, on disk or since a commit. Nothing is written."""
    selection.check_front_end(given)
    if given["fail_on"] and against is None:
        raise click.UsageError("--fail-on needs --against.")
    root = selection.root_of(given["config"])
    if against is None:
        fails = _with_disk(root, given) and given["exit_code"]
    else:
        fails = _with_commit(root, against, given)
    ctx.exit(1 if fails else 0)


def _with_disk(root: Path, given: dict[str, Any]) -> bool:
    from lhp.cli import diff_files
    from lhp.emit import writer

    result = selection.compiled(root, shared.compile_options_of(root, given, cache=False), given)
    shared.judge(result)
    changes = writer.compare(root, result.plan)
    click.echo(diff_files.render(root, result.plan, changes, given["style"], given["show_details"]))
    return bool(changes)


def _with_commit(root: Path, ref: str, given: dict[str, Any]) -> bool:
    from lhp.cli import diff_report
    from lhp.cli.report import show
    from lhp.diff import Risk, compare

    options = shared.compile_options_of(root, given)
    with shared.progress_bar() as progress:
        report = compare(root, ref, options, given["config"], progress)
    show(report.problems, root)
    click.echo(diff_report.render(report, given["style"], given["show_details"]))
    is_risky = any(change.effect.risk is not Risk.SAFE for change in report.changes)
    return bool((given["fail_on"] and is_risky) or (given["exit_code"] and report.changes))
