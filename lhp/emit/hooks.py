"""Files that serve a whole pipeline, such as its event hooks."""

from __future__ import annotations

from collections.abc import Sequence

from lhp.codes import shape
from lhp.diagnostics import Problem
from lhp.kinds.build import Context
from lhp.model import Flowgroup


def pipeline_files(
    context: Context, pipeline: str, flowgroups: Sequence[Flowgroup]
) -> dict[str, str]:
    """Text by path within the pipeline's folder, without the header. Raises `Problem`."""
    if context.include_tests and "test_reporting" in context.project.config:
        origin = context.project.origin.at("test_reporting")
        raise Problem(
            shape.MISPLACED_KEY(origin, key="test_reporting", advice="It is not supported.")
        )
    return {}
