"""Unity Catalog tags of a table and its columns."""

from __future__ import annotations

from lhp.codes import shape
from lhp.kinds.build import Build


def note_tags(build: Build) -> None:
    for key in ("tags", "tags_file"):
        if build.spec["write_target"].get(key):
            build.fail(
                shape.MISPLACED_KEY, "write_target", key, key=key, advice="Tags are not supported."
            )
