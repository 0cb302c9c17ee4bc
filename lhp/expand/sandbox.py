"""A developer's sandbox: the pipelines that it holds, and the tables that it renames."""

from __future__ import annotations

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any

from lhp import names
from lhp.codes import sandbox as codes
from lhp.diagnostics import Problem, suggest
from lhp.model import Record
from lhp.project.conform import conform
from lhp.project.layout import Project
from lhp.project.site import Site

PROFILE = ".lhp/profile"


class Sandbox(Record, frozen=True):
    namespace: str
    pattern: str
    pipelines: frozenset[str]
    tables: frozenset[tuple[str, str]] = frozenset()
    """Each pipeline with each canonical name by which it may know a table of the sandbox."""

    @classmethod
    def load(cls, project: Project, env: str, pipelines: Collection[str]) -> Sandbox:
        policy = project.config.get("sandbox", {})
        if env not in policy.get("allowed_envs", [env]):
            origin = project.origin.at("sandbox", "allowed_envs")
            raise Problem(codes.NOT_ALLOWED(origin, env=env))
        if not (path := project.files.find_yaml(PROFILE)):
            raise Problem(codes.NO_PROFILE(None))
        site = Site(*project.files.document(path))
        profile = conform(site, "profile", project.warnings)["sandbox"]
        chosen: set[str] = set()
        unmatched = []
        for index, pattern in enumerate(profile["pipelines"]):
            chosen.update(matches := [name for name in pipelines if fnmatchcase(name, pattern)])
            if not matches:
                origin, suggestion = (
                    site.at("sandbox", "pipelines", index),
                    suggest(pattern, pipelines),
                )
                unmatched.append(codes.NO_MATCH(origin, pattern=pattern, suggestion=suggestion))
        if unmatched:
            raise Problem(*unmatched)
        pattern = policy.get("table_pattern", "{namespace}_{table}")
        return cls(profile["namespace"], pattern, frozenset(chosen))

    def leaf(self, table: str) -> str:
        return self.pattern.format(namespace=self.namespace, table=table)

    def rename(self, pipeline: str, name: str) -> str | None:
        """The sandbox's name for a table, or None if it is shared."""
        if (pipeline, names.canonical(name)) not in self.tables:
            return None
        *prefix, table = names.split(name)
        return names.join([*prefix, self.leaf(table)])

    def rename_values(self, pipeline: str, data: Any) -> Any:
        """Parameters, with each value renamed that is a table's dotted name."""
        if isinstance(data, dict):
            return {key: self.rename_values(pipeline, item) for key, item in data.items()}
        if isinstance(data, list):
            return [self.rename_values(pipeline, item) for item in data]
        return (type(data) is str and "." in data and self.rename(pipeline, data)) or data
