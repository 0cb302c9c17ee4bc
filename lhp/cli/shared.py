"""Options and steps that several commands have in common."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lhp.diagnostics import Problem

if TYPE_CHECKING:
    from lhp.compile.result import Compilation, Progress
    from lhp.emit.writer import Plan

Function = TypeVar("Function", bound=Callable[..., Any])

# Holds itself and the last result, which is slow to free and so is left to the end of the process.
_latest: list[object] = []


def project_root() -> Path:
    from lhp.project.layout import find_root

    root: Path = find_root(Path.cwd())
    click.get_current_context().meta["root"] = root
    return root


def from_root(path: str | None, root: Path, *, exists: bool = True) -> str | None:
    """A path that the user typed, relative to the root. As in the peer, it may already be so."""
    if path is None or (exists and not os.path.exists(path)):
        return path
    full = Path(os.path.abspath(path))
    return (full.relative_to(root) if full.is_relative_to(root) else full).as_posix()


def _environments(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from lhp.project.layout import Project, find_root

    with suppress(Problem):
        return [
            env for env in Project.load(find_root(Path.cwd())).environments if env.startswith(typed)
        ]
    return []


def env_option(**settings: Any) -> Callable[[Function], Function]:
    settings.setdefault("help", "The environment, which names a file in substitutions/.")
    return click.option("-e", "--env", shell_complete=_environments, **settings)


def _remember(ctx: click.Context, param: click.Parameter, value: bool) -> None:
    ctx.meta[param.name or ""] = value or ctx.meta.get(param.name or "", False)


def options(*decorators: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _flag(*names: str, help: str) -> Callable[[Function], Function]:
    return click.option(*names, is_flag=True, help=help)


no_progress_option = click.option(
    "--no-progress",
    is_flag=True,
    expose_value=False,
    callback=_remember,
    help="Show no progress bar.",
)
pipeline_option = click.option("-p", "--pipeline", help="Only this pipeline.")
include_tests_option = _flag("--include-tests", help="Include the test actions.")
pipeline_config_option = click.option(
    "-pc", "--pipeline-config", metavar="FILE", help="By default config/pipeline_config.yaml."
)
job_config_option = click.option(
    "-jc", "--job-config", metavar="FILE", help="By default config/job_config.yaml."
)
speed_options = options(
    click.option(
        "--max-workers",
        type=click.IntRange(min=1),
        envvar="LHP_MAX_WORKERS",
        help="The number of processes, by default one for each core.",
    ),
    click.option(
        "--no-cache", is_flag=True, envvar="LHP_NO_CACHE", help="Neither read nor write .lhp/cache."
    ),
    no_progress_option,
)
compile_options = options(
    pipeline_option,
    include_tests_option,
    _flag(
        "--sandbox", help="Only the pipelines in .lhp/profile.yaml, writing to tables of your own."
    ),
    pipeline_config_option,
    job_config_option,
    _flag("--no-bundle", help="Leave out the bundle's resources."),
    _flag("--no-job", help="Leave out the job."),
    _flag("--strict", help="Fail on warnings too."),
    _flag("-s", "--show-details", help="Show every warning and every changed file."),
    _flag("--watch", help="Run again whenever a file of the project changes."),
    speed_options,
)


def compile_options_of(root: Path, given: dict[str, Any], **fixed: Any) -> Any:
    """The compiler's options for the flags that a command was given."""
    from lhp.compile.result import Options

    if given.get("sandbox") and given.get("pipeline"):
        raise click.UsageError(
            "--sandbox takes its pipelines from the profile, so leave out --pipeline."
        )
    same = ("env", "pipeline", "include_tests", "sandbox", "max_workers")
    chosen = {name: given[name] for name in same if name in given}
    chosen |= {name: not given.get(f"no_{name}") for name in ("bundle", "job", "cache", "format")}
    chosen |= {name: from_root(given.get(name), root) for name in ("pipeline_config", "job_config")}
    return Options(**chosen | fixed)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty() or click.get_current_context().meta.get("no_progress"):
        yield None
        return
    with ExitStack() as stack:
        bars = []

        def advance(done: int, total: int) -> None:
            if done == 1 and total >= 200:
                bar = click.progressbar(
                    length=total, label="Compiling", file=sys.stderr, update_min_steps=50
                )
                bars.append(stack.enter_context(bar))
            for bar in bars:
                bar.update(1)

        yield advance


def judge(result: Compilation, *, strict: bool = False, everything: bool = False) -> None:
    """Shows the diagnostics, and ends the command if they fail it."""
    from lhp.cli import report

    ctx = click.get_current_context()
    _latest[:] = result, _latest
    diagnostics = result.diagnostics
    report.show(diagnostics, result.project.files.root, ctx.meta.get("format", "text"), everything)
    if any(strict or diagnostic.severity == "error" for diagnostic in diagnostics):
        ctx.exit(1)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say(text: str) -> None:
    """A result for people, kept off a standard output that programs read."""
    from lhp.cli import report

    meta = click.get_current_context().meta
    click.echo(text, err=meta.get("format", "text") != "text")
    report.log(text, meta.get("root"))


def run_or_watch(
    root: Path, run: Callable[[], None], watch: bool, outputs: tuple[str, ...] = ()
) -> None:
    if watch:
        from lhp.cli.watch import watch as repeat

        repeat(root, run, outputs)
    else:
        run()


def write_plan(
    root: Path, plan: Plan, what: str, *, dry_run: bool = False, details: bool = False
) -> None:
    from lhp.emit import writer

    changes = writer.compare(root, plan) if dry_run else writer.write(root, plan)
    groups = {"added": changes.added, "changed": changes.changed, "removed": changes.removed}
    if dry_run or details or click.get_current_context().meta.get("verbose"):
        for label, paths in groups.items():
            for path in paths:
                say(f"{label:8}{path}")
    counts = [f"{len(paths):,} {label}" for label, paths in groups.items() if paths]
    counts += [f"{changes.unchanged:,} unchanged"] if changes.unchanged else []
    verb = "Would generate" if dry_run else "Generated"
    say(f"{verb} {what}. Files: {', '.join(counts) or 'none'}.")
