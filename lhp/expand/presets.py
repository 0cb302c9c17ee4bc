"""Merges the values of presets into an action."""

from __future__ import annotations

from typing import Any

from lhp.model import Origin
from lhp.project.site import Layer, Site, dig, merged

# Where a preset's values go, and which key there names the type.
_PLACES = {
    "load": (("source",), "type"),
    "transform": ((), "transform_type"),
    "write": (("write_target",), "type"),
}


def apply(action: Site, presets: list[tuple[Site, Origin]], preset_wins: bool) -> Site:
    """Each preset comes with the place that lists it. A later one beats an earlier one."""
    family = str(dig(action.data, ("type",))).lower()
    if family not in _PLACES:
        return action
    section, type_key = _PLACES[family]
    own = dig(action.data, section)
    if not isinstance(own, dict):
        return action
    path = ("defaults", f"{family}_actions", str(own.get(type_key)).lower())
    layers = [
        Layer(section, values, Origin(preset.origin.file, preset.origin.document, path, via=use))
        for preset, use in reversed(presets)
        if (values := dig(preset.data, path))
    ]
    if not layers:
        return action
    own_layer = Layer(section, _filled(own), action.origin.at(*section))
    layers = [*layers, own_layer] if preset_wins else [own_layer, *layers]
    values = {}
    for layer in reversed(layers):
        values = merged(values, layer.data)
    if family == "write" and (suffix := values.get("schema_suffix")):
        key = "schema" if "schema" in values else "database"
        values = {k: v for k, v in values.items() if k != "schema_suffix"}
        values[key] = f"{values.get(key, '')}{suffix}"
    data = {**action.data, section[0]: values} if section else values
    return Site(data, action.origin, action.tokens, tuple(layers))


def _filled(values: dict[str, Any]) -> dict[str, Any]:
    """A key without a value does not hide the preset's."""
    return {key: value for key, value in values.items() if value is not None}
