"""Keys of the pipeline configuration that Databricks refuses beside those that lhp writes."""

from __future__ import annotations

from collections.abc import Iterator

from lhp.codes import bundle as codes
from lhp.model import Diagnostic
from lhp.project.site import Site

_EXCLUDED_BY = {"target": "schema", "storage": "catalog"}


def check(site: Site) -> Iterator[Diagnostic]:
    for key, other in _EXCLUDED_BY.items():
        if key in site.data:
            reason = f"a pipeline cannot have both '{key}' and '{other}'"
            yield site.diagnose(codes.REFUSED_SETTING, key, reason=reason, advice="Remove it.")
    for index, library in enumerate(site.data.get("libraries", ())):
        for kind in library.keys() & {"file", "notebook"}:
            reason = f"a '{kind}' library cannot be mixed with the 'glob' of the generated code"
            advice = "Write it as `glob: {include: PATH}`."
            yield site.diagnose(
                codes.REFUSED_SETTING, "libraries", index, reason=reason, advice=advice
            )
