"""Files that serve a whole pipeline: the event hooks that apply tags and report test results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lhp import names
from lhp.kinds.build import Context
from lhp.kinds.reporting import provider_of
from lhp.kinds.tags import tag_settings
from lhp.model import Flowgroup
from lhp.names import PROVIDERS_PACKAGE


def pipeline_files(
    context: Context, pipeline: str, flowgroups: Sequence[Flowgroup]
) -> dict[str, str]:
    """Text by path within the pipeline's folder, without the header. Raises `Problem`."""
    extras = [
        (action.output.name, action.extras)
        for flowgroup in flowgroups
        for action in flowgroup.actions
        if action.extras and action.output
    ]
    files = {}
    if tags := {table: own["tags"] for table, own in extras if "tags" in own}:
        tables = [
            {"table": names.split(table), "column": column, "tags": declared}
            for table in sorted(tags)
            for column, declared in tags[table].items()
        ]
        files["_uc_tagging_hook.py"] = _render("tags", tables=tables, **tag_settings(context))
    provider = provider_of(context)
    tests = {
        table.lower(): own["report"] | {"flow_name": table}
        for table, own in extras
        if "report" in own
    }
    if provider and tests:
        files[f"{PROVIDERS_PACKAGE}/__init__.py"] = ""
        files[f"{PROVIDERS_PACKAGE}/{provider.module}.py"] = provider.code
        files["_test_reporting_hook.py"] = _render(
            "test_reporting",
            package=PROVIDERS_PACKAGE,
            provider=provider,
            pipeline=pipeline,
            tests=tests,
        )
    return files


def _render(hook: str, /, **values: Any) -> str:
    from lhp.emit.python import template

    return template(f"python/hooks/{hook}.py.j2").render(values)
