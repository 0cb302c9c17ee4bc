"""The Python API: the passes, in order.

    compilation = compile_project(Path("shop"), Options(env="dev"))
    if compilation.ok:
        write(compilation.project.files.root, compilation.plan)

Both functions return what they find as diagnostics. They raise `Problem` only where nothing can be
compiled at all, such as for an unknown environment.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from lhp.compile import gather, sandbox
from lhp.compile.result import Compilation, Options, Progress
from lhp.diagnostics import Problem
from lhp.emit.writer import write
from lhp.expand.tokens import OpenTokens, Tokens
from lhp.kinds.build import Context
from lhp.project.layout import Project
from lhp.project.settings import load_settings

__all__ = ["Compilation", "Options", "Problem", "analyse", "compile_project", "write"]


def analyse(root: Path, options: Options, progress: Progress | None = None) -> Compilation:
    """Reads, expands, links and checks a project. The result's plan is empty."""
    project = Project.load(root.absolute())
    tokens = OpenTokens.of(project) if options.env is None else Tokens.load(project, options.env)
    context = Context(project, tokens, options.include_tests, options.details)
    if not options.sandbox:
        return run_passes(context, options, progress)
    shared = run_passes(context, replace(options, code=False), progress)
    own = sandbox.plan_sandbox(shared)
    context = Context(project, tokens, options.include_tests, options.details, own)
    result = run_passes(context, options, None)
    result.found += sandbox.check(own, shared, result)
    return result


def run_passes(context: Context, options: Options, progress: Progress | None) -> Compilation:
    compiled = gather.all_units(context, options, progress)
    if context.sandbox:
        compiled = [sandbox.within(context.sandbox, unit) for unit in compiled]
    result = Compilation(context, options, compiled)
    files, path = context.project.files, options.pipeline_config
    result.settings = load_settings(files, "pipeline", path, context.tokens, result.found)
    return result


def compile_project(root: Path, options: Options, progress: Progress | None = None) -> Compilation:
    """Also plans every file that `generate` writes. Nothing is written."""
    from lhp.compile.outputs import plan_outputs

    result = analyse(root, options, progress)
    plan_outputs(result)
    return result
