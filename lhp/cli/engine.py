"""The options and steps of the commands that use Spark."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from lhp.cli import selection, shared

if TYPE_CHECKING:
    from lhp.compile.result import Compilation
    from lhp.run.runner import Runner


def _remote(ctx: click.Context, param: click.Parameter, url: str | None) -> str | None:
    if url and not url.startswith("sc://"):
        raise click.BadParameter("A Spark Connect address starts with sc://.")
    return url


engine_options = shared.options(
    shared.env_option(
        default="dev", help="The environment, by default dev. Each has its own tables."
    ),
    selection.config_option,
    click.option(
        "--remote",
        metavar="sc://HOST",
        callback=_remote,
        help="A Spark Connect server with Delta Lake, to use instead of a local engine.",
    ),
    click.option(
        "--remote-root", metavar="URI", help="The project's folder, as that server sees it."
    ),
)
workers_option = click.option(
    "--max-workers",
    "workers",
    type=click.IntRange(min=1),
    default=4,
    help="How many run at once, by default 4.",
)


def compiled(root: Path, given: dict[str, Any], *, judged: bool = True) -> Compilation:
    """Ends the command if the project has errors, or an order that is in doubt."""
    from lhp.compile import analyse
    from lhp.compile.tables import analyse_tables

    selection.check_front_end(given)
    options = shared.compile_options_of(root, given, details=True)
    if given["config"]:
        result: Compilation = analyse_tables(Path(given["config"]), options)
    else:
        with shared.progress_bar() as progress:
            result = analyse(root, options, progress)
    result.needs_order = True
    if judged:
        shared.judge(result)
    return result


@contextmanager
def connected(
    root: Path, given: dict[str, Any], result: Compilation | None = None
) -> Iterator[Runner]:
    from lhp.run.engine import require_spark

    require_spark()
    from lhp.run.runner import Setup, open_runner

    if given["remote_root"] and not given["remote"]:
        raise click.UsageError("--remote-root needs --remote.")
    scope = f"config-{Path(given['config']).stem}" if given["config"] else given["env"]
    if os.path.basename(scope) != scope or scope.startswith("."):
        raise click.BadParameter("It is not the name of an environment.", param_hint="--env")
    setup = Setup(
        given["remote"], given["remote_root"], given.get("allow", ()), given.get("package", ())
    )
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with open_runner(
            root, scope, setup, result, lambda text: click.echo(text, err=True)
        ) as runner:
            yield runner
    except KeyboardInterrupt:
        click.echo(
            "Interrupted. Each table has its earlier rows, or all of its new ones.", err=True
        )
        raise click.exceptions.Exit(130) from None
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def hiding_secrets() -> Iterator[None]:
    """From what users' code prints."""
    out: Any = _Redacting(sys.stdout)
    err: Any = _Redacting(sys.stderr)
    with redirect_stdout(out), redirect_stderr(err):
        yield


class _Redacting:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._own = stream, threading.current_thread()

    def write(self, text: str) -> int:
        from lhp.run.access import redacted

        is_ours = threading.current_thread() is self._own
        return self._stream.write(text if is_ours else redacted(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
