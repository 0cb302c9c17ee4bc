from __future__ import annotations

import os

import click

from lhp.cli import shared


@click.command("schemas")
def command() -> None:
    """Write the schemas with which editors complete and check the YAML.

    `lhp init` does this too. Run it again after an upgrade of lhp.
    """
    from lhp.emit import editor
    from lhp.emit.writer import Plan
    from lhp.project.files import Files

    root = shared.project_root()
    settings = editor.settings_files()
    missing = {path: text for path, text in settings.items() if not os.path.lexists(root / path)}
    shared.write_plan(root, Plan({**editor.schema_files(), **missing}), "the editor schemas")
    # The settings may hold comments, which rewriting them would lose.
    if f"{editor.FOLDER}/lhp-" not in Files(root).text(editor.SETTINGS):
        shared.say(f"Add this to {editor.SETTINGS}:\n{settings[editor.SETTINGS].rstrip()}")
