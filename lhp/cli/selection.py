"""The options that choose part of the graph, and the choice between the two front ends."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lhp.cli import shared

if TYPE_CHECKING:
    from lhp.compile.result import Compilation, Options
    from lhp.graph.levels import Nodes

_FOR_FLOWGROUPS = ("pipeline", "sandbox", "pipeline_config", "job_config")

config_option = click.option(
    "-c",
    "--config",
    type=click.Path(exists=True, dir_okay=False),
    help="A table config, to use instead of the project's flowgroups.",
)
catalog_option = click.option("--catalog", help="The catalog for the tables of a table config.")
selection_options = shared.options(
    click.option(
        "--select",
        multiple=True,
        metavar="SELECTOR",
        help="Only these: name, a,b, +name, name+2, gold.*, tag:x, path:folder, changed:REF.",
    ),
    click.option("--exclude", multiple=True, metavar="SELECTOR", help="Leave these out."),
    click.option(
        "--tag", "tags", multiple=True, metavar="TAG", help="Only those with any such tag."
    ),
    click.option(
        "--exclude-tag", "exclude_tags", multiple=True, metavar="TAG", help="Leave this tag out."
    ),
    click.option("--with-ancestors", is_flag=True, help="Add everything upstream."),
    click.option("--with-dependents", is_flag=True, help="Add everything downstream."),
)


def root_of(config: str | None) -> Path:
    """The folder of the table config if there is one, or else the project's root."""
    if config is None:
        return shared.project_root()
    root = Path(os.path.abspath(config)).parent
    click.get_current_context().meta["root"] = root
    return root


def check_front_end(given: dict[str, Any]) -> None:
    """Refuses the options that the other front end alone has."""
    names: tuple[str, ...] = ("catalog",)
    reason = "is for a table config, so it needs --config"
    if given["config"]:
        names, reason = _FOR_FLOWGROUPS, "is for flowgroups, so it does not go with --config"
    for name in filter(given.get, names):
        raise click.UsageError(f"--{name.replace('_', '-')} {reason}.")


def compiled(root: Path, options: Options, given: dict[str, Any]) -> Compilation:
    """The table config or else the project, with all that `generate` writes in its plan."""
    from lhp.compile import compile_project

    if given["config"]:
        from lhp.compile.tables import compile_tables

        return compile_tables(Path(given["config"]), options, given.get("catalog"))
    with shared.progress_bar() as progress:
        return compile_project(root, options, progress)


def selected(result: Compilation, nodes: Nodes, given: dict[str, Any]) -> Nodes:
    """The nodes that `selection_options` choose, still in the order that the omitted ones gave."""
    from dataclasses import fields

    from lhp.graph.levels import only
    from lhp.graph.select import Selection, select

    def changed(reference: str) -> set[str]:
        from lhp.diff import changed_tables

        config = given.get("config") and os.path.abspath(given["config"])
        return changed_tables(result.project.files.root, reference, result.options, config)

    selection = Selection(**{field.name: given[field.name] for field in fields(Selection)})
    return only(nodes, select(result.graph, nodes, selection, changed))
