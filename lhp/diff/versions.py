"""Compiles a project twice, as it is and as it was, and writes nothing in it."""

from __future__ import annotations

import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lhp.codes import diff as codes
from lhp.compile import outputs, run_passes
from lhp.compile.result import Compilation, Options, Progress
from lhp.compile.tables import analyse_tables
from lhp.diagnostics import Problem
from lhp.diff.git import Commit
from lhp.expand.tokens import Tokens
from lhp.graph.link import Graph
from lhp.kinds.build import Context
from lhp.project.files import YAML_SUFFIXES
from lhp.project.layout import Project


@dataclass(frozen=True)
class Subject:
    """A project of flowgroups, or a table config in the folder `root`."""

    root: Path
    options: Options
    config: str | None = None

    def compile(self, progress: Progress | None = None) -> Compilation:
        options = replace(self.options, pipeline=None, sandbox=False, code=False)
        if self.config:
            return analyse_tables(self.root / self.config, replace(options, details=True))
        project = Project.load(self.root.absolute())
        tokens = Tokens.load(project, options.env or "dev")
        # Details asked for in the context alone come from the workers, as plain data.
        context = Context(project, tokens, options.include_tests, details=True)
        result = run_passes(context, replace(options, details=False), progress)
        outputs.plan_outputs(result)
        _add_monitoring(result)
        return result


def _add_monitoring(result: Compilation) -> None:
    """Its pipeline is in the plan alone, but a change can destroy its views like any others."""
    if result.monitoring:
        result.pipelines[result.monitoring[0].pipeline] = result.monitoring
        result.flowgroups += result.monitoring
        result.graph = Graph(result.actions, result.namespaces())


@contextmanager
def compiled_at(commit: Commit, subject: Subject, current: Compilation) -> Iterator[Compilation]:
    """The project at a commit. It is empty if the project or its environment is newer."""

    def is_alike(path: str) -> bool:
        if subject.config:
            return path.lower().endswith(YAML_SUFFIXES) and "strategy" in commit.text(path)
        return posixpath.basename(path).lower() in ("lhp.yaml", "lhp.yml")

    main = commit.former_path(subject.root / current.project.origin.file, is_alike)
    if main is None:
        yield _nothing(current)
        return
    folder, file = posixpath.split(main)
    with TemporaryDirectory(prefix="lhp-diff-") as temporary:
        # A project without a name takes that of its folder.
        top = Path(temporary, commit.top.name or "top")
        former = Subject(top / folder, subject.options, subject.config and file)
        generated = posixpath.join(folder, "generated")
        is_whole = not folder or commit.has_links(folder)
        commit.export("" if is_whole else folder, top, without=generated)
        _copy_ignored(commit, current, former.root)
        result = _compiled(former, commit, current)
        if not is_whole and not result.ok:  # it may use files outside its folder
            commit.export("", top, without=generated)
            result = _compiled(former, commit, current)
        yield result


def _copy_ignored(commit: Commit, current: Compilation, root: Path) -> None:
    """Settings that git ignores are in no commit, yet the deployment was made with them."""
    own = current.project.files.root
    for path in (*current.project.environments.values(), current.settings.file):
        is_missing = (own / path).is_file() and not (root / path).exists()
        if is_missing and not path.startswith("..") and commit.ignores(own / path):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(own / path, root / path)


def _compiled(former: Subject, commit: Commit, current: Compilation) -> Compilation:
    options = former.options
    try:
        if not former.config:
            project = Project.load(former.root)
            if project.environments and options.env not in project.environments:
                return _nothing(current)
            for key in ("pipeline_config", "job_config"):
                if (path := getattr(options, key)) and not project.files.exists(path):
                    options = replace(options, **{key: None})  # type: ignore[arg-type]
        return replace(former, options=options).compile()
    except Problem as problem:
        first = problem.diagnostics[0]
        reason = f"{first.origin.file}: {first.message}" if first.origin else first.message
        advice = "Compare with a commit that `lhp validate` passes."
        raise Problem(
            codes.UNREADABLE_COMMIT(None, ref=commit.ref, reason=reason, advice=advice)
        ) from None


def _nothing(current: Compilation) -> Compilation:
    result = Compilation(current.context, current.options, [])
    result.settings = current.settings
    return result
