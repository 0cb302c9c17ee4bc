"""The command line, and the only code that prints. Each command is a module in `commands`."""

from __future__ import annotations

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from lhp import __version__

_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")
_ALIASES = {"deps": "dag"}


class _Commands(click.Group):
    """Imports a command only when it runs, so that each pays for its own libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = (name for name in os.listdir(_COMMANDS) if name.endswith(".py") and name[0] != "_")
        return sorted(name.removesuffix(".py").replace("_", "-") for name in files)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = _ALIASES.get(cmd_name, cmd_name)
        if name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"lhp.cli.commands.{name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        from lhp.diagnostics import Problem

        try:
            return super().invoke(ctx)
        except Problem as problem:
            from lhp.cli import report

            report.show(problem.diagnostics, ctx.meta.get("root"), ctx.meta.get("format", "text"))
            ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="lhp")
@click.option("-v", "--verbose", is_flag=True, help="Show every warning and every changed file.")
@click.option("--log-file", is_flag=True, help="Also write what is reported to .lhp/logs/lhp.log.")
@click.option("--no-progress", is_flag=True, help="Show no progress bar.")
@click.pass_context
def cli(ctx: click.Context, /, **flags: bool) -> None:
    """Compile flowgroup YAML to Lakeflow pipelines and a Databricks bundle."""
    ctx.meta.update(flags)


def main() -> None:
    # Compiling makes millions of objects and few cycles, so collecting them mostly wastes time.
    gc.set_threshold(1_000_000, 10, 10)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        cli(prog_name="lhp")
    finally:
        gc.freeze()  # Python would otherwise go through them all once more as it exits
