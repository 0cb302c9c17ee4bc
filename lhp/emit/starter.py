"""The files of a new project. Both projects that ship with lhp work as they are."""

from __future__ import annotations

import os
import re
from pathlib import Path

from lhp.codes import starter as codes
from lhp.diagnostics import Problem
from lhp.emit import editor, yaml_text
from lhp.emit.writer import Plan
from lhp.project.files import Files
from lhp.project.resources import GENERATED_RESOURCES
from lhp.project.schemas import shipped

# With its suffix, the name of the project's job must fit a resource key.
MAX_NAME = 64


def plan_project(root: Path, name: str, *, sample: bool, bundle: bool) -> tuple[Plan, list[str]]:
    """What to write, and the paths that are left as they are because they exist."""
    if Files(root).find_yaml("lhp"):
        raise Problem(codes.PROJECT_EXISTS(None, folder=root))
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
        raise Problem(codes.BAD_PROJECT_NAME(None, limit=MAX_NAME))
    files = _named(_shipped_files(sample), name) | editor.settings_files() | editor.schema_files()
    if not bundle or Files(root).find_yaml("databricks") not in (None, "databricks.yml"):
        del files["databricks.yml"]
    # It comes last, so that a run that failed can be repeated.
    files["lhp.yaml"] = files.pop("lhp.yaml")
    kept = sorted(path for path in files if os.path.lexists(root / path))
    return Plan({path: text for path, text in files.items() if path not in kept}), kept


def _shipped_files(sample: bool) -> dict[str, str]:
    init = Path(shipped("templates"), "init")
    source = Files(Path(shipped("templates.examples"), "retail") if sample else init / "project")
    # A checkout may hold the output of trying the example.
    paths = (p for p in source.walk("") if not p.startswith(("generated/", GENERATED_RESOURCES)))
    # Packaging leaves out files whose names start with a dot.
    return {path: source.text(path) for path in paths} | {
        ".gitignore": Files(init).text("gitignore")
    }


def _named(files: dict[str, str], name: str) -> dict[str, str]:
    # A bundle's name becomes a folder in the workspace, and may refer to variables.
    plain = re.sub(r"[^\w-]+", "_", name)
    lines = {
        "lhp.yaml": ("name: ", yaml_text.dump({"name": name})),
        "databricks.yml": ("  name: ", "  " + yaml_text.dump({"name": plain})),
        "README.md": ("# ", "# " + re.sub(r"[\\`*\[\]<>#&~$]|\b_|_\b", r"\\\g<0>", name) + "\n"),
    }
    return files | {path: _with_line(files[path], *line) for path, line in lines.items()}


def _with_line(text: str, start: str, line: str) -> str:
    return re.sub(rf"^{start}.*\n", lambda _: line, text, count=1, flags=re.M)
