"""Builds projects on disk, and runs lhp on them as a user would."""

import contextlib
import json
import shlex
import textwrap
from pathlib import Path

import yaml
from click.testing import CliRunner

from lhp.cli import cli
from lhp.compile import Options, compile_project

REPOSITORY = Path(__file__).parent.parent
BUNDLE = {
    "databricks.yml": """
        bundle: {name: shop}
        include: [resources/*.yml, resources/lhp/*.yml]
        targets: {dev: {default: true}, prod: {}}
    """,
    "config/pipeline_config.yaml": "project_defaults: {catalog: main, schema: sales}\n",
}


class Workspace:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Text is dedented, bytes are written as they are, and other data becomes YAML."""
        for name, content in files.items():
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            elif not isinstance(content, bytes):
                content = yaml.safe_dump(content, sort_keys=False).encode()
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content)
        return self

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def snapshot(self):
        """The bytes of every file outside .lhp."""
        paths = (path for path in self.root.rglob("*") if path.is_file())
        files = {path.relative_to(self.root).as_posix(): path for path in paths}
        return {n: path.read_bytes() for n, path in files.items() if not n.startswith(".lhp/")}

    def run(self, command, exit=0):
        """Runs a command in this process. `exit=None` allows any exit code, but no traceback."""
        arguments = shlex.split(command) if isinstance(command, str) else command
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert exit in (None, result.exit_code), result.output
        return result

    def rows(self, sql, *options):
        """What `lhp query` gives, as a tuple for each row."""
        found = self.run(["query", sql, "--format", "json", *options]).stdout
        return [tuple(row.values()) for row in json.loads(found)]

    def compile(self, **options):
        return compile_project(self.root, Options(**{"cache": False} | options))

    def codes(self, **options):
        return sorted(diagnostic.code for diagnostic in self.compile(**options).diagnostics)


def load(target, table="raw.sales.orders", **settings):
    source = {"type": "delta", "table": table}
    action = {"name": f"load_{target}", "type": "load", "source": source, "target": target}
    return action | {"readMode": "stream"} | settings


def write(table, source, kind="streaming_table", **target):
    write_target = {"type": kind, "catalog": "main", "schema": "sales", "table": table} | target
    action = {"name": f"write_{table}", "type": "write", "write_target": write_target}
    return action | ({"source": source} if source else {})


def flowgroup(pipeline, name, *actions, **settings):
    """The file of one flowgroup, for `Workspace.write`."""
    document = {"pipeline": pipeline, "flowgroup": name, **settings, "actions": list(actions)}
    return {f"pipelines/{pipeline}/{name}.yaml": document}
