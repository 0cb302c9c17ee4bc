from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from lhp.cli import shared

if TYPE_CHECKING:
    from lhp.compile import Compilation

_FORMATS = ("text", "json", "dot", "job")


def _formats(ctx: click.Context, param: click.Parameter, value: str) -> set[str]:
    chosen = {word.strip().lower() for word in value.split(",")}
    if unknown := chosen - {*_FORMATS, "all"}:
        raise click.BadParameter(f"{min(unknown)!r} is not one of {', '.join(_FORMATS)}, all.")
    return set(_FORMATS) if "all" in chosen else chosen


@click.command("dag")
@shared.env_option(help="Match names as they are in this environment, not as they are written.")
@click.option(
    "--format",
    "formats",
    default="all",
    callback=_formats,
    help="Any of text, json, dot and job, or all.",
)
@click.option("-o", "--output", metavar="FOLDER", help="By default .lhp/dependencies.")
@click.option("-b", "--bundle-output", is_flag=True, help="Write the job to resources/.")
@click.option("-j", "--job-name", help="By default <project>_orchestration.")
@shared.job_config_option
@shared.pipeline_config_option
@shared.pipeline_option
@click.option("--blueprint", help="Only the flowgroups of this blueprint.")
@click.option(
    "--include-tests", is_flag=True, help="Let the job run pipelines that hold only tests."
)
@click.option(
    "--trust-depends-on", is_flag=True, help="Ignore the code of actions that have depends_on."
)
@click.option("--no-job", is_flag=True, help="Leave out the job.")
@click.option("--expand-blueprints", is_flag=True, hidden=True)
@shared.speed_options
def command(formats: set[str], **given: Any) -> None:
    """Work out the order of the pipelines, and write reports and a job."""
    from lhp.compile import analyse
    from lhp.compile.dag import plan_dag
    from lhp.emit.writer import write

    root = shared.project_root()
    job = "job" in formats and not (given["no_job"] or given["pipeline"] or given["blueprint"])
    options = shared.compile_options_of(root, given, code=False, include_tests=True, job=job)
    with shared.progress_bar() as progress:
        result = analyse(root, options, progress)
    folder = shared.from_root(given["output"], root, exists=False) or ".lhp/dependencies"
    choices = ("bundle_output", "job_name", "blueprint", "include_tests", "trust_depends_on")
    stages = plan_dag(result, formats, folder, **{name: given[name] for name in choices})
    shared.judge(result)
    write(root, result.plan)
    _summarise(result, stages)


def _summarise(result: Compilation, stages: list[list[str]]) -> None:
    for number, stage in enumerate(stages, 1):
        shared.say(f"Stage {number}: {', '.join(stage)}")
    for path in result.plan.files:
        shared.say(f"Wrote {path}")
