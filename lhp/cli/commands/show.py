from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from lhp.cli import shared

if TYPE_CHECKING:
    from lhp.compile.inventory import Expanded
    from lhp.model import Note
    from lhp.project.locate import Locator


def _names(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from pathlib import Path

    from lhp.compile.inventory import drafts
    from lhp.diagnostics import collecting
    from lhp.expand.library import Library
    from lhp.expand.tokens import Tokens
    from lhp.project.layout import Project, find_root

    names = set()
    with collecting([]):
        project = Project.load(find_root(Path.cwd()))
        tokens = Tokens.load(project, ctx.params.get("env") or "dev")
        names = {draft.name for _, draft in drafts(Library(project), tokens, [])}
    return sorted(name for name in names if name.startswith(typed))


@click.command("show")
@click.argument("name", shell_complete=_names)
@shared.env_option(default="dev", show_default=True)
@shared.pipeline_option
@click.option(
    "--format",
    "style",
    type=click.Choice(["yaml", "json"], case_sensitive=False),
    default="yaml",
    show_default=True,
    help="How to print it.",
)
def command(name: str, env: str, pipeline: str | None, style: str) -> None:
    """Print a flowgroup after expansion, with where each value came from.

    NAME is a flowgroup, or a pipeline for all of its flowgroups. Secrets show as references.
    """
    import json

    from lhp.compile.inventory import expand
    from lhp.expand.tokens import Tokens
    from lhp.kinds.build import Context
    from lhp.project.layout import Project
    from lhp.project.locate import Locator

    project = Project.load(shared.project_root())
    context = Context(project, Tokens.load(project, env), include_tests=True)
    flowgroups, locator = expand(context, name, pipeline), Locator(project.files)
    if style == "json":
        click.echo(json.dumps([_as_json(f, locator) for f in flowgroups], indent=2, default=str))
    else:
        click.echo("---\n".join(_as_yaml(f, locator) for f in flowgroups), nl=False)


def _as_json(flowgroup: Expanded, locator: Locator) -> dict[str, Any]:
    def source(note: Note) -> dict[str, Any]:
        location = locator.locate(note.origin)
        return {"from": note.label, "file": location.file, "line": location.line}

    sources = [
        {"path": path, "sources": list(map(source, notes)) or [{"from": "default"}]}
        for path, notes in flowgroup.sources.items()
    ]
    return {"flowgroup": flowgroup.data, "values": sources}


def _as_yaml(flowgroup: Expanded, locator: Locator) -> str:
    from lhp.cli.listing import printable
    from lhp.emit import annotated

    def place(note: Note) -> str:
        location = locator.locate(note.origin)
        return f"{location.file}:{location.line}"

    comments, legend = {}, set()
    for path, notes in flowgroup.sources.items():
        words = [f"{note.label} {place(note)}".removeprefix("own file ") for note in notes[:1]]
        words += (note.label for note in notes[1:])
        comments[path] = printable(", ".join(words) or "default")
        legend |= {printable(f"# {note.label}: {place(note)}") for note in notes[1:]}
    text = annotated.dump(flowgroup.data, comments)
    return "\n".join([text, *sorted(legend), ""]) if legend else text
