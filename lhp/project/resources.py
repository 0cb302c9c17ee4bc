"""The jobs that a team keeps in its bundle, outside the folder that lhp generates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lhp.diagnostics import Problem
from lhp.model import KeyPath, Origin
from lhp.project.files import YAML_SUFFIXES
from lhp.project.layout import Project
from lhp.project.site import dig

GENERATED_RESOURCES = "resources/lhp"
_PIPELINE_ID = re.compile(r"\$\{resources\.pipelines\.(.+)\.id\}")


@dataclass(frozen=True)
class Task:
    key: str
    pipeline_key: str | None
    """The resource key of the pipeline that the task runs, if it runs one."""
    after: tuple[str, ...]
    origin: Origin


@dataclass(frozen=True)
class OwnJob:
    key: str
    tasks: tuple[Task, ...]
    origin: Origin


def own_resources(
    project: Project, kind: str, env: str | None
) -> Iterator[tuple[str, Any, Origin]]:
    """Key, body and origin of each resource of a kind, as the target `env` sees them."""
    paths = project.files.walk("resources", YAML_SUFFIXES)
    paths = [path for path in paths if not path.startswith(f"{GENERATED_RESOURCES}/")]
    scopes: list[KeyPath] = [("resources", kind), ("targets", env or "", "resources", kind)]
    for path in filter(None, (project.bundle_file, *paths)):
        with suppress(Problem):  # `databricks bundle validate` judges these files
            document, origin = project.files.document(path)
            for scope in scopes:
                if isinstance(resources := dig(document, scope), dict):
                    yield from ((k, body, origin.at(*scope, k)) for k, body in resources.items())


def own_jobs(project: Project, env: str | None) -> list[OwnJob]:
    return [
        OwnJob(key, tuple(_tasks(body, origin)), origin)
        for key, body, origin in own_resources(project, "jobs", env)
    ]


def _tasks(job: Any, origin: Origin) -> Iterator[Task]:
    for index, task in enumerate(_listed(job, "tasks")):
        runs = _PIPELINE_ID.fullmatch(str(dig(task, ("pipeline_task", "pipeline_id"))))
        after = tuple(str(dig(parent, ("task_key",))) for parent in _listed(task, "depends_on"))
        key = str(dig(task, ("task_key",)))
        yield Task(key, runs[1] if runs else None, after, origin.at("tasks", index))


def _listed(data: Any, key: str) -> list[Any]:
    value = dig(data, (key,))
    return value if isinstance(value, list) else []
