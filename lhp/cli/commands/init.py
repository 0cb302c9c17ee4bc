from __future__ import annotations

from pathlib import Path

import click

from lhp.cli import shared


@click.command("init")
@click.argument("name")
@click.option("--no-bundle", is_flag=True, help="Leave out databricks.yml.")
@click.option(
    "--sample", is_flag=True, help="Write a fuller project, with templates, presets and CDC."
)
@click.option("--no-git", is_flag=True, help="With --sample, do not start a git repository.")
def command(name: str, no_bundle: bool, sample: bool, no_git: bool) -> None:
    """Start a project called NAME in the current folder.

    It has three pipelines and a little data, and works as it is. No file is overwritten.
    """
    from lhp.emit import editor, writer
    from lhp.emit.starter import plan_project

    root = Path.cwd()
    plan, kept = plan_project(root, name, sample=sample, bundle=not no_bundle)
    writer.write(root, plan)
    shared.say(f"Started the project '{name}' with {shared.counted(len(plan.files), 'file')}.")
    advice = {
        ".gitignore": " Add /generated/ and /resources/lhp/ to it, unless you commit them.",
        "databricks.yml": " Its `include` must list resources/lhp/*.yml.",
        editor.SETTINGS: " `lhp schemas` prints what to add to it.",
    }
    for path in kept:
        shared.say(f"Kept your {path}.{advice.get(path, '')}")
    if sample and not no_git:
        _start_repository(root)
    shared.say("\nNext:")
    shared.say("  lhp validate -e dev   check it")
    shared.say("  lhp run -e dev        run it on this machine")
    shared.say("  lhp generate -e dev   write the code for Databricks")


def _start_repository(root: Path) -> None:
    import subprocess

    if any((folder / ".git").exists() for folder in (root, *root.parents)):
        return
    try:
        subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        shared.say(f"Started no git repository: {error}")
    else:
        shared.say("Started a git repository.")
