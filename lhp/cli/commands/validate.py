from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lhp.cli import selection, shared

if TYPE_CHECKING:
    from lhp.compile import Compilation


@click.command("validate")
@shared.env_option(default="dev", show_default=True)
@selection.config_option
@click.option("--catalog", help="Also check a table config as `generate` would for this catalog.")
@click.option("--list-tags", is_flag=True, help="Print each tag with its tables.")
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
    selection.check_front_end(given)
    root = selection.root_of(given["config"])
    shared.run_or_watch(root, lambda: _validate(root, given), given["watch"])


def _validate(root: Path, given: dict[str, Any]) -> None:
    options = shared.compile_options_of(root, given, code=bool(given["catalog"]))
    result = selection.compiled(root, options, given)
    shared.judge(result, strict=given["strict"], everything=given["show_details"])
    chosen = [result.pipelines[name] for name in result.chosen]
    count = sum(map(len, chosen))
    if given["config"]:
        shared.say(f"{given['config']}: OK ({shared.counted(count, 'table')})")
    else:
        counts = shared.counted(count, "flowgroup"), shared.counted(len(chosen), "pipeline")
        shared.say(f"Valid for {options.env}: {' in '.join(counts)}.")
    if given["list_tags"]:
        _list_tags(result)


def _list_tags(result: Compilation) -> None:
    from lhp.cli.report import printable
    from lhp.graph.levels import nodes_at

    tables: dict[str, list[str]] = {}
    for name, node in sorted(nodes_at(result.graph).items()):
        for tag in node.tags:
            tables.setdefault(tag, []).append(name)
    for tag, names in sorted(tables.items()):
        shared.say(printable(f"{tag}: {', '.join(names)}"))
    if not tables:
        shared.say("No table has a tag.")
