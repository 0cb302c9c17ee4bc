"""Binds the values of one use to the parameters of a template or blueprint."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from lhp.codes import expansion as codes
from lhp.diagnostics import Problem, nearest
from lhp.model import Diagnostic, Note, Origin
from lhp.project.site import Site


def bind(
    owner: str,
    definition: Site,
    given: dict[str, Any],
    at: Origin,
    warnings: list[Diagnostic],
    used: Collection[str] = (),
) -> dict[str, Any]:
    """Defaults and given values. `used` holds names that count although they are not declared."""
    declared = {parameter["name"]: parameter for parameter in definition.data["parameters"]}
    values = {name: parameter.get("default") for name, parameter in declared.items()}
    values |= {name: value for name, value in given.items() if value is not None}
    errors = []
    meant = set()
    for name in given:
        if name in declared or name in used:
            continue
        if match := nearest(name, declared.keys() - given, cutoff=0.7):
            meant.add(match)
            suggestion = f"Did you mean '{match}'?"
            errors.append(
                codes.UNKNOWN_PARAMETER(at.at(name), owner=owner, name=name, suggestion=suggestion)
            )
        else:
            warnings.append(codes.UNUSED_PARAMETER(at.at(name), owner=owner, name=name))
    for index, parameter in enumerate(definition.data["parameters"]):
        name = parameter["name"]
        if parameter["required"] and values[name] is None and name not in meant:
            note = Note("declared here", definition.at("parameters", index))
            errors.append(codes.MISSING_PARAMETER(at, [note], owner=owner, name=name))
    if errors:
        raise Problem(*errors)
    return values
