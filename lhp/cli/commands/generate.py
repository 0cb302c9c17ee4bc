from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from lhp.cli import selection, shared


@click.command("generate")
@shared.env_option(help="The environment, which names a file in substitutions/ and a target.")
@selection.config_option
@selection.catalog_option
@shared.compile_options
@click.option(
    "-o", "--output", metavar="FOLDER", help="Where the code goes, by default generated/<env>."
)
@click.option("--no-format", is_flag=True, help="Leave your inline Python as you wrote it.")
@click.option("--dry-run", is_flag=True, help="List what would change, and write nothing.")
@click.option("-f", "--force", is_flag=True, hidden=True)
def command(**given: Any) -> None:
    """Write the pipelines' code and the bundle's resources."""
    selection.check_front_end(given)
    if not given["config"] and not given["env"]:
        raise click.UsageError("Missing option '-e' / '--env'.")
    if given["config"] and not given["catalog"] and not given["no_bundle"]:
        raise click.UsageError("The bundle needs --catalog. For the code alone, pass --no-bundle.")
    root, given["env"] = selection.root_of(given["config"]), given["env"] or "dev"
    given["output"] = shared.from_root(given["output"], root, exists=False)
    outputs = (given["output"],) if given["output"] else ()
    shared.run_or_watch(root, lambda: _generate(root, given), given["watch"], outputs)


def _generate(root: Path, given: dict[str, Any]) -> None:
    options = shared.compile_options_of(root, given, output=given["output"])
    result = selection.compiled(root, options, given)
    shared.judge(result, strict=given["strict"], everything=given["show_details"])
    count = len(result.chosen) + bool(result.monitoring)
    what = f"{shared.counted(count, 'pipeline')} for {options.env}"
    shared.write_plan(
        root, result.plan, what, dry_run=given["dry_run"], details=given["show_details"]
    )
