from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from lhp.cli import shared


@click.command("validate")
@shared.env_option(default="dev", show_default=True)
@shared.compile_options
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"], case_sensitive=False),
    default="text",
    help="How to print the problems.",
)
@click.pass_context
def command(ctx: click.Context, /, style: str, **given: Any) -> None:
    """Check the project as `generate` would, and write nothing."""
    ctx.meta["format"] = style
    root = shared.project_root()
    shared.run_or_watch(root, lambda: _validate(root, given), given["watch"])


def _validate(root: Path, given: dict[str, Any]) -> None:
    from lhp.compile import compile_project

    options = shared.compile_options_of(root, given, code=False)
    with shared.progress_bar() as progress:
        result = compile_project(root, options, progress)
    shared.judge(result, strict=given["strict"], everything=given["show_details"])
    chosen = [result.pipelines[name] for name in result.chosen]
    counts = (
        shared.counted(sum(map(len, chosen)), "flowgroup"),
        shared.counted(len(chosen), "pipeline"),
    )
    shared.say(f"Valid for {options.env}: {' in '.join(counts)}.")
