"""The steps from a document to a flowgroup: blueprint, variables, template, presets."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from lhp.codes import shape
from lhp.diagnostics import Problem, collecting
from lhp.expand import presets
from lhp.expand.library import Library
from lhp.expand.parameters import bind
from lhp.expand.tokens import Tokens
from lhp.expand.variables import Variables
from lhp.model import Diagnostic, Origin, Record
from lhp.project.conform import conform
from lhp.project.site import Layer, Site, TextProblem, dig

if TYPE_CHECKING:
    from lhp.expand.jinja import Scope

_INHERITED = ("pipeline", "use_template", "presets", "operational_metadata", "job_name")
_PRESET_METADATA = (
    ("defaults", "defaults", "operational_metadata"),
    ("defaults", "operational_metadata"),
)


class Entry(Record, frozen=True):
    """One flowgroup as it was written."""

    site: Site
    blueprint: str = ""
    parameters: dict[str, Any] = {}


class Draft(Struct):
    """A flowgroup whose actions are complete, but for their tokens."""

    pipeline: str
    name: str
    site: Site
    job: str
    blueprint: str
    variables: Collection[str] = ()
    metadata: list[tuple[Any, Origin]] = []
    """Each selection of operational metadata above the actions, the weakest first."""
    actions: list[tuple[Site, Scope | None]] = []
    """An action from a template has the parameters with which to render its SQL file."""

    def selected_metadata(self, *own: tuple[Any, Origin]) -> dict[str, Origin]:
        """Selections add up, and `false` undoes those before it. `own` is an action's."""
        selected: dict[str, Origin] = {}
        for selection, origin in (*self.metadata, *own):
            if selection is False:
                selected.clear()
            elif isinstance(selection, list):
                selected |= dict.fromkeys(selection, origin)
        return selected


def entries_in(path: str, library: Library, found: list[Diagnostic]) -> list[Entry]:
    """The flowgroups of a file. A document with an error hides no other."""
    result: list[Entry] = []
    with collecting(found):
        for index, document in enumerate(library.project.files.documents(path)):
            if document is not None:
                with collecting(found):
                    result += entries(document, Origin(path, index), library, found)
    return result


def entries(
    document: Any, origin: Origin, library: Library, found: list[Diagnostic]
) -> Iterator[Entry]:
    if not isinstance(document, dict):
        yield Entry(Site(document, origin))
    elif "use_blueprint" in document or "blueprint" in document:
        yield from _instance(document, origin, library, found)
    elif "flowgroups" in document:
        yield from _listed(document, origin, found)
    else:
        yield Entry(Site(document, origin))


def _listed(document: dict[str, Any], origin: Origin, found: list[Diagnostic]) -> Iterator[Entry]:
    shared = {key: document[key] for key in _INHERITED if key in document}
    with collecting(found):
        conform(Site(document, origin), "flowgroup#list", found)
    listed = document["flowgroups"]
    for index, own in enumerate(listed if isinstance(listed, list) else ()):
        here = origin.at("flowgroups", index)
        layers = (Layer((), own, here), Layer((), shared, origin))
        yield Entry(Site(shared | own if isinstance(own, dict) else own, here, None, layers))


def _instance(
    document: dict[str, Any], origin: Origin, library: Library, found: list[Diagnostic]
) -> Iterator[Entry]:
    if "blueprint" not in document:
        instance = conform(Site(document, origin), "blueprint#instance", found)
        name, given = instance["use_blueprint"], instance["parameters"]
        use, given_at = origin.at("use_blueprint"), origin.at("parameters")
    elif "use_blueprint" in document or "parameters" in document:
        words = {"first": "'blueprint'", "second": "'use_blueprint' and 'parameters'"}
        advice = "Write `use_blueprint`, with the values under `parameters`."
        raise Problem(shape.CONFLICT(origin.at("blueprint"), (), advice=advice, **words))
    else:
        given = dict(document)
        name, use, given_at = str(given.pop("blueprint")), origin.at("blueprint"), origin
    blueprint = library.blueprint(name, use, found)
    values = bind(f"the blueprint '{name}'", blueprint, given, given_at, found)
    for index, spec in enumerate(blueprint.data["flowgroups"]):
        here = Origin(
            blueprint.origin.file, blueprint.origin.document, ("flowgroups", index), via=use
        )
        yield Entry(Site(spec, here), name, values)


def open_draft(entry: Entry, tokens: Tokens, found: list[Diagnostic]) -> Draft:
    """A flowgroup's names, with its variables filled in and its envelope checked."""
    data, origin = entry.site.data, entry.site.origin
    own = dig(data, ("variables",))
    if variables := entry.parameters | (own if isinstance(own, dict) else {}):
        try:
            data = Variables(variables).fill(data)
        except TextProblem as problem:
            raise problem.at(origin.at("variables")) from None
    layers = entry.site.layers
    site = Site(
        conform(Site(data, origin, tokens, layers), "flowgroup", found), origin, tokens, layers
    )
    data = site.data
    job = data.get("job_name", "")
    return Draft(data["pipeline"], data["flowgroup"], site, job, entry.blueprint, variables)


def add_actions(draft: Draft, library: Library, found: list[Diagnostic]) -> None:
    site, data = draft.site, draft.site.data
    listed = [(name, site.at("presets", i)) for i, name in enumerate(data.get("presets", ()))]
    of_template = []
    here = site.at("actions")
    actions: list[tuple[Any, Origin, Scope | None]] = [
        (action, here.at(index), None) for index, action in enumerate(data.get("actions", ()))
    ]
    if "use_template" in data:
        use = site.at("use_template")
        template = library.template(data["use_template"], use, found)
        given_at = site.at("template_parameters") if "template_parameters" in data else use
        scope = template.bind(data.get("template_parameters", {}), given_at, found)
        actions += [(action, origin, scope) for action, origin in template.render(scope, use)]
        names = enumerate(template.site.data["presets"])
        of_template = [(name, template.site.at("presets", i)) for i, name in names]
    elif "template_parameters" in data:
        advice = "Name the template in `use_template`."
        key = "template_parameters"
        raise Problem(site.diagnose(shape.MISPLACED_KEY, key, key=key, advice=advice))
    if not actions:
        raise Problem(site.diagnose(shape.ONE_OF, keys="'actions', 'use_template'"))

    chain, own_chain = _chain(of_template, library, found), _chain(listed, library, found)
    draft.metadata += _metadata_of(own_chain)
    for selection, origin in _metadata_of(chain):
        # As in the peer: adding these columns would change the schema of deployed tables.
        if selection and (selection, origin) not in draft.metadata:
            advice = "It counts only where the flowgroup lists the preset, and not its template."
            found.append(shape.IGNORED(origin, key="operational_metadata", advice=advice))
    chain += own_chain
    if "operational_metadata" in data:
        draft.metadata.append((data["operational_metadata"], site.at("operational_metadata")))
    for action, origin, parameters in actions:
        action_site = Site(action, origin, site.tokens)
        if chain:
            action_site = presets.apply(action_site, chain, preset_wins=parameters is not None)
        draft.actions.append((action_site, parameters))


def _chain(
    listed: list[tuple[str, Origin]], library: Library, found: list[Diagnostic]
) -> list[tuple[Site, Origin]]:
    """The presets, the weakest first, each with the place that lists it."""
    chain = []
    for name, use in listed:
        with collecting(found):
            chain += [(preset, use) for preset in library.preset_chain(name, use, found)]
    return chain


def _metadata_of(chain: list[tuple[Site, Origin]]) -> list[tuple[Any, Origin]]:
    return [
        (selection, preset.at(*path))
        for preset, _ in chain
        for path in _PRESET_METADATA
        if (selection := dig(preset.data, path)) is not None
    ]
