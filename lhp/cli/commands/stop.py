from __future__ import annotations

import click

from lhp.cli import shared


@click.command("stop")
def command() -> None:
    """Stop the local Spark engine now, rather than when it has been idle for ten minutes."""
    from lhp.run.engine import stop_engines

    click.echo(f"Stopped {shared.counted(stop_engines(), 'engine')}.")
