from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from lhp.cli import shared
from lhp.diagnostics import Problem, collecting
from lhp.model import Diagnostic, Origin

if TYPE_CHECKING:
    from lhp.expand.library import Library
    from lhp.project.site import Site


@click.group("list")
def command() -> None:
    """List the project's presets, templates or blueprints."""


@command.command()
def presets() -> None:
    """List the presets, and which one each extends."""
    known = _library().presets
    rows = [
        _row(name, site, site.data.get("extends")) for name, site in sorted(known.sites.items())
    ]
    _print("presets", ("Extends",), rows)
    _fail_on([d for found in known.found.values() for d in found])


@command.command()
def templates() -> None:
    """List the templates and their parameters."""
    library, sites, found = _library(), {}, list[Diagnostic]()
    for name, path in sorted(library.template_files.items()):
        with collecting(found):
            sites[name] = library.template(name, Origin(path), found).site
    rows = [_row(name, site, len(site.data["actions"])) for name, site in sites.items()]
    _print("templates", ("Actions",), rows)
    _print_parameters("Template", sites)
    _fail_on(found)


@command.command()
@click.option("--instances", is_flag=True, help="Also list each instance and its pipelines.")
def blueprints(instances: bool) -> None:
    """List the blueprints and their parameters."""
    from lhp.cli.listing import print_rows

    library = _library()
    sites = dict(sorted(library.blueprints.sites.items()))
    found = [d for own in library.blueprints.found.values() for d in own]
    uses = _instances(library, found) if sites else {}
    rows = [
        _row(name, site, len(site.data["flowgroups"]), sum(use[0] == name for use in uses))
        for name, site in sites.items()
    ]
    _print("blueprints", ("Flowgroups", "Instances"), rows)
    _print_parameters("Blueprint", sites)
    if instances and uses:
        click.echo()
        print_rows(
            ("Blueprint", "Instance", "Flowgroups", "Pipelines"),
            (
                (name, file, len(pipelines), ", ".join(sorted(set(pipelines))))
                for (name, file, _), pipelines in sorted(uses.items())
            ),
        )
    _fail_on(found)


def _library() -> Library:
    from lhp.expand.library import Library
    from lhp.project.layout import Project

    return Library(Project.load(shared.project_root()))


def _instances(library: Library, found: list[Diagnostic]) -> dict[tuple[str, str, int], list[str]]:
    """The pipeline of each flowgroup, by blueprint and by the file and document of the instance."""
    from lhp.compile.inventory import drafts
    from lhp.expand.tokens import OpenTokens

    tokens, uses = OpenTokens.of(library.project), defaultdict(list)
    for _, draft in drafts(library, tokens, found):
        if use := draft.site.origin.via:
            uses[draft.blueprint, use.file, use.document].append(draft.pipeline)
    return uses


def _row(name: str, site: Site, *details: object) -> tuple[object, ...]:
    return name, site.data.get("version"), *details, site.origin.file, _summary(site.data)


def _summary(data: dict[str, Any]) -> str:
    return " ".join(data.get("description", "").split())


def _print(what: str, details: tuple[str, ...], rows: Sequence[Sequence[object]]) -> None:
    from lhp.cli.listing import print_rows

    if rows:
        print_rows(("Name", "Version", *details, "File", "Description"), rows)
    else:
        click.echo(f"There are no {what}.")


def _print_parameters(owner: str, sites: dict[str, Site]) -> None:
    from lhp.cli.listing import print_rows

    rows = [
        (name, p["name"], "(required)" if p["required"] else p.get("default"), _summary(p))
        for name, site in sites.items()
        for p in site.data["parameters"]
    ]
    if rows:
        click.echo()
        print_rows((owner, "Parameter", "Default", "Description"), rows)


def _fail_on(found: list[Diagnostic]) -> None:
    """A file with an error is missing from the list, which must not pass for complete."""
    if errors := [diagnostic for diagnostic in found if diagnostic.severity == "error"]:
        raise Problem(*dict.fromkeys(errors))
