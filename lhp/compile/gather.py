"""Gets the unit of each file, from the cache or from the workers."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import chain

from lhp.compile import workers
from lhp.compile.cache import Cache
from lhp.compile.result import Options, Progress, Unit
from lhp.compile.units import compile_files
from lhp.diagnostics import Problem
from lhp.expand.library import Library
from lhp.kinds.build import Context
from lhp.project.files import Files
from lhp.project.layout import Project

_PARSERS = ("lhp.lineage.sql.forms", "lhp.expand.templates")
# About as many files as can be read while those are imported. A project with more is large.
_MANY_FILES = 800


def all_units(context: Context, options: Options, progress: Progress | None) -> list[Unit]:
    project = context.project
    library, paths = Library(project), project.flowgroup_files
    if options.details:
        return [own.unit for own in compile_files(context, library, options, paths)]
    cache = Cache(context, library, options)

    def entries(batch: Sequence[str]) -> list[bytes]:
        return [*map(cache.entry_for, compile_files(context, library, options, batch))]

    # Loading the parsers for one edit takes as long as it does to check all other files.
    edited = cache.just_edited(paths) if len(paths) > _MANY_FILES else []
    count = workers.count(len(paths), options.max_workers) if edited else 1
    with workers.aside(lambda: entries(edited), count) as early:
        others = [path for path in paths if path not in edited]
        units = cache.fresh(others)
        first = early()
    stale = [path for path in others if path not in units]
    count = workers.count(_flowgroups_in(project, stale), options.max_workers) if stale[1:] else 1
    if count > 1:
        _warm_up(project.files, stale[: min(_MANY_FILES, len(stale) // 3)], count)
    for done, entry in enumerate(chain(first, workers.spread(entries, stale, count)), 1):
        unit = cache.keep(entry)
        units[unit.file] = unit
        if progress:
            progress(done, len(edited) + len(stale))
    cache.save()
    return [units[path] for path in paths]


def _flowgroups_in(project: Project, paths: list[str]) -> int:
    """A guess from the files' text, since even a few files can hold thousands."""

    def count(path: str, key: str) -> int:
        try:
            return project.files.text(path).count(key)
        except Problem:
            return 0

    if len(paths) > _MANY_FILES:
        return len(paths)
    per_instance = max((count(path, "flowgroup:") for path in project.blueprint_files), default=0)
    return sum(count(p, "flowgroup:") + per_instance * count(p, "blueprint:") for p in paths)


def _warm_up(files: Files, paths: list[str], count: int) -> None:
    """Imports the parsers once for all workers. Another core reads some files in the meantime."""
    if all(module in sys.modules for module in _PARSERS):
        return
    with workers.aside(lambda: files.read_ahead(paths), count) as read:
        for module in _PARSERS:
            import_module(module)
        files.take(read())
