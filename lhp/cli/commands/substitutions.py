from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from lhp.cli import shared

if TYPE_CHECKING:
    from lhp.expand.tokens import Tokens


@click.command("substitutions")
@shared.env_option(default="dev", show_default=True)
def command(env: str) -> None:
    """Show what each ${token} stands for in an environment.

    A secret shows as its reference, with the real name of its scope. Its value is never read.
    """
    from lhp.cli import report
    from lhp.cli.listing import print_rows
    from lhp.codes import starter as codes
    from lhp.diagnostics import suggest
    from lhp.expand.tokens import Tokens
    from lhp.project.layout import Project
    from lhp.project.locate import Locator
    from lhp.project.site import leaves

    root = shared.project_root()
    project = Project.load(root)
    if env in project.environments:
        tokens = Tokens.load(project, env)
    else:
        tokens = Tokens(env, "", {}, {})
        suggestion = suggest(env, project.environments)
        report.show([codes.NO_SUBSTITUTIONS(None, env=env, suggestion=suggestion)], root)
    locator, rows = Locator(project.files), []
    for name, value in sorted(tokens.values.items()):
        for keys, written in leaves(value):
            place = "built in"
            if name in tokens.origins:
                location = locator.locate(tokens.origins[name].at(*keys))
                place = f"{location.file}:{location.line}"
            reference = name + "".join(f"[{key}]" for key in keys)
            rows.append((f"${{{reference}}}", _resolved(tokens, written), place))
    print_rows(("Token", "Value", "From"), rows)
    scopes = [(f"${{secret:{k}/...}}", v) for k, v in tokens.secrets.get("scopes", {}).items()]
    if default := tokens.secrets.get("default_scope"):
        scopes.insert(0, ("${secret:...}", tokens.secrets.get("scopes", {}).get(default, default)))
    if scopes:
        click.echo()
        print_rows(("Secret", "Scope"), ((k, _resolved(tokens, v)) for k, v in scopes))


def _resolved(tokens: Tokens, written: Any) -> Any:
    from lhp.project.site import TextProblem

    try:
        return tokens.resolve(str(written), "free") if isinstance(written, str) else written or ""
    except TextProblem as problem:
        return f"{written} ({problem.rule.message.format(**problem.words)})"
