from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lhp.cli import selection, shared

if TYPE_CHECKING:
    from lhp.compile import Compilation
    from lhp.graph.levels import Level, Nodes


@click.command("graph")
@selection.config_option
@shared.env_option(help="Show names as they are in this environment, not as they are written.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "mermaid", "dot", "json", "html"], case_sensitive=False),
    default="text",
    help="How to draw it. The HTML is one page that works offline.",
)
@click.option(
    "--level",
    type=click.Choice(["table", "action", "flowgroup", "pipeline"], case_sensitive=False),
    default="table",
    help="What a node is, by default a table.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="-",
    help="A file to write, in place of the standard output.",
)
@selection.selection_options
@shared.include_tests_option
@shared.pipeline_config_option
@shared.speed_options
def command(style: str, level: Level, output: str, **given: Any) -> None:
    """Show what feeds what, in waves."""
    from lhp.graph.levels import nodes_at

    selection.check_front_end(given)
    root = selection.root_of(config := given["config"])
    options = shared.compile_options_of(root, given, code=False, job=False)
    result: Compilation
    if config:
        from lhp.compile.tables import analyse_tables

        result = analyse_tables(Path(config), options, all_logic=False)
    else:
        from lhp.compile import analyse

        with shared.progress_bar() as progress:
            result = analyse(root, options, progress)
    _judge(result)
    nodes = selection.selected(result, nodes_at(result.graph, level), given)
    drawing = _draw(result, nodes, style, level).encode(errors="backslashreplace")
    try:
        with click.open_file(output, "wb") as file:
            file.write(drawing)
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise click.FileError(output, error.strerror) from None


def _judge(result: Compilation) -> None:
    """Of the warnings, only those that cast doubt on the graph are shown."""
    from lhp.checks import doubts_in
    from lhp.cli import report

    if not result.ok:
        shared.judge(result)
    report.show(doubts_in(result.diagnostics), result.project.files.root)


def _draw(result: Compilation, nodes: Nodes, style: str, level: Level) -> str:
    from lhp.cli.report import printable
    from lhp.emit import drawings
    from lhp.graph.levels import parents_of

    if style == "html":
        from lhp.emit.page import Page

        return Page(result.graph, nodes, result.project.files, result.project.name, level).render()
    if style == "json":
        return drawings.as_json(nodes, level)
    if style == "dot":
        return drawings.as_dot(parents_of(nodes), level)
    if style == "mermaid":
        return drawings.as_mermaid(nodes)
    return "".join(f"{printable(line)}\n" for line in drawings.text_lines(nodes))
