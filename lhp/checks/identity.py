"""Two things may not have one name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lhp.codes import order as codes
from lhp.graph.link import Graph
from lhp.model import Action, Diagnostic, Flowgroup, Module, Note, Origin
from lhp.names import canonical


def twice(
    what: str, name: str, origin: Origin, first: Origin, advice: str = "Rename one."
) -> Diagnostic:
    return codes.TWICE(origin, [Note("first here", first)], what=what, name=name, advice=advice)


def is_copy(action: Action, other: Action) -> bool:
    """Then the repeated flowgroup or action is the news, and not all that it produces."""
    names = [(a.pipeline, a.flowgroup, a.name) for a in (action, other)]
    return names[0] == names[1]


def flowgroups(all_flowgroups: Sequence[Flowgroup]) -> Iterator[Diagnostic]:
    pipelines: dict[str, Flowgroup] = {}
    files: dict[tuple[str, str], Flowgroup] = {}
    reported = set()
    for flowgroup in all_flowgroups:
        first = pipelines.setdefault(flowgroup.pipeline.casefold(), flowgroup)
        if first.pipeline != flowgroup.pipeline and flowgroup.pipeline not in reported:
            reported.add(flowgroup.pipeline)
            yield _case_only("pipeline", flowgroup.pipeline, first.pipeline, flowgroup, first)
        first = files.setdefault((flowgroup.pipeline, flowgroup.name.casefold()), flowgroup)
        if first.name != flowgroup.name:
            yield _case_only("flowgroup", flowgroup.name, first.name, flowgroup, first)
        elif first is not flowgroup:
            places = (group.origin.at("flowgroup") for group in (flowgroup, first))
            yield twice("the flowgroup", flowgroup.name, next(places), next(places))


def _case_only(key: str, name: str, other: str, second: Flowgroup, first: Flowgroup) -> Diagnostic:
    note = Note("the other is here", first.origin.at(key))
    return codes.CASE_ONLY(second.origin.at(key), [note], what=key, name=name, other=other)


def actions(all_flowgroups: Sequence[Flowgroup]) -> Iterator[Diagnostic]:
    for flowgroup in all_flowgroups:
        seen: dict[str, Action] = {}
        for action in flowgroup.actions:
            if (first := seen.setdefault(action.name, action)) is not action:
                yield twice(
                    "the action", action.name, action.origin.at("name"), first.origin.at("name")
                )


def modules(all_flowgroups: Sequence[Flowgroup]) -> Iterator[Diagnostic]:
    seen: dict[tuple[str, str], Module] = {}
    for flowgroup in all_flowgroups:
        for module in flowgroup.modules:
            first = seen.setdefault((flowgroup.pipeline, module.path.casefold()), module)
            if (first.path, first.text) != (module.path, module.text):
                files = f"{first.origin.file} and {module.origin.file}"
                advice = f"{files} would be copied to one place. Rename one."
                here, there = (m.origin.via or m.origin for m in (module, first))
                yield twice("the module", module.path, here, there, advice)


def views(graph: Graph) -> Iterator[Diagnostic]:
    for first, *others in graph.views.values():
        for other in (i for i in others if not is_copy(graph.actions[i], graph.actions[first])):
            here, there = (graph.actions[index].origin.at("target") for index in (other, first))
            advice = "All flowgroups of a pipeline share its views. Rename one."
            yield twice("the view", graph.label(other), here, there, advice)


def flows(graph: Graph) -> Iterator[Diagnostic]:
    seen: dict[tuple[str, str], Action] = {}
    sinks: dict[tuple[str, str], Action] = {}
    for action in graph.actions:
        output = action.output
        if output and output.kind == "sink":
            first = sinks.setdefault((action.pipeline, output.name.lower()), action)
            if not is_copy(action, first):
                here, there = (a.origin.at("write_target", "sink_name") for a in (action, first))
                yield twice("the sink", output.name, here, there)
                continue
        for flow in action.flows:
            first = seen.setdefault((action.pipeline, flow.lower()), action)
            if first is action or is_copy(action, first) or not (output and first.output):
                continue
            here, there = action.origin.at("name"), first.origin.at("name")
            if canonical(output.name) != canonical(first.output.name):
                notes = [Note("first here", there)]
                yield codes.SHARED_FLOW_NAME(here, notes, pipeline=action.pipeline, name=flow)
            elif not (output.creates and first.output.creates):  # or the table is the news
                advice = "A flow is named after its action. Rename one, or set `flow_name`."
                yield twice("the flow", flow, here, there, advice)
