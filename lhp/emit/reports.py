"""The reports of `lhp dag`, in the peer's formats."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from lhp import __version__
from lhp.emit import drawings
from lhp.graph import order
from lhp.graph.levels import NAME_AT, waves
from lhp.graph.link import Graph
from lhp.model import Action
from lhp.project.locate import Locator

Report = dict[str, Any]

_SOURCES_SHOWN = 5


def stages(graph: Graph) -> list[list[str]]:
    """Pipelines that wait on each other share a stage."""
    by_wave = defaultdict(list)
    for name, wave in waves(graph.pipelines).items():
        by_wave[wave].append(name)
    return list(by_wave.values())


def summary(graph: Graph, locator: Locator) -> Report:
    """The JSON report, from which the text is made too."""
    staged = stages(graph)
    actions = Counter(action.pipeline for action in graph.actions)
    flowgroups = Counter(name for name, _ in {(a.pipeline, a.flowgroup) for a in graph.actions})
    external = defaultdict(set)
    for index, read, producers in graph.links:
        if not producers:
            external[graph.actions[index].pipeline].add(read.name)
    sources = sorted({name for names in external.values() for name in names})
    cycles, warnings = order.cycles(graph.pipelines), _warnings(graph, locator)
    pipelines = {
        name: {
            "depends_on": sorted(graph.pipelines[name]),
            "flowgroup_count": flowgroups[name],
            "action_count": actions[name],
            "external_sources": sorted(external[name]),
            "can_run_parallel": len(stage) > 1,
            "stage": number,
        }
        for number, stage in enumerate(staged)
        for name in stage
    }
    return {
        "metadata": {
            "total_pipelines": len(pipelines),
            "total_external_sources": len(sources),
            "total_stages": len(staged),
            "has_circular_dependencies": bool(cycles),
            "total_warnings": len(warnings),
            "total_warning_occurrences": sum(warning["affected_count"] for warning in warnings),
        },
        "pipelines": dict(sorted(pipelines.items())),
        "execution_stages": staged,
        "external_sources": sources,
        "circular_dependencies": cycles,
        "warnings": warnings,
        "generation_info": {"generator": "lhp", "version": __version__},
    }


def _warnings(graph: Graph, locator: Locator) -> list[dict[str, Any]]:
    """One for each place in the code, with all the actions that lead there."""
    sites: dict[tuple[str, str, str, str, int], dict[int, Action]] = defaultdict(dict)
    for index, action in enumerate(graph.actions):
        for doubt in action.doubts:
            place = locator.locate(doubt.origin or action.origin)
            sites[doubt.code, doubt.message, doubt.hint, place.file, place.line][index] = action
    warnings = []
    for (code, message, hint, file, line), actions in sites.items():
        affected = [
            {"flowgroup": a.flowgroup, "action": a.name, "edit_yaml_path": a.origin.file}
            for a in actions.values()
        ]
        warnings.append(
            {"code": code, "message": message, **affected[0], "suggestion": hint}
            | {"file_path": file, "line": line}
            | {"affected_actions": affected, "affected_count": len(affected)}
        )
    return warnings


def as_dots(graph: Graph, report: Report) -> dict[str, str]:
    """By the name of the file."""
    pipelines = report["pipelines"].items()
    sizes = {name: f"({own['flowgroup_count']} flowgroups)" for name, own in pipelines}
    groups = [*map(NAME_AT["flowgroup"], graph.actions)]
    actions = {name: f"({count} actions)" for name, count in Counter(groups).items()}
    flowgroups = graph.roll_up(groups)
    return {
        "pipeline_dependencies.dot": drawings.as_dot(graph.pipelines, "pipeline", sizes),
        "flowgroup_dependencies.dot": drawings.as_dot(flowgroups, "flowgroup", actions),
    }


def as_text(report: Report) -> str:
    totals = report["metadata"]
    sections = {
        "SUMMARY": [
            f"Total Pipelines: {totals['total_pipelines']}",
            f"Total Execution Stages: {totals['total_stages']}",
            f"External Sources: {totals['total_external_sources']}",
            f"Circular Dependencies: {len(report['circular_dependencies'])}",
        ],
        "EXECUTION ORDER": [
            f"Stage {number}: {', '.join(stage)}{' (parallel)' * (len(stage) > 1)}"
            for number, stage in enumerate(report["execution_stages"], 1)
        ],
        "PIPELINE DETAILS": list(_details(report))[:-1],
        "EXTERNAL SOURCES": [f"  {name}" for name in report["external_sources"]],
        "CIRCULAR DEPENDENCIES": [f"  {' -> '.join(c)}" for c in report["circular_dependencies"]],
        "DEPENDENCY EXTRACTION WARNINGS": list(_warning_lines(report)),
        "DEPENDENCY TREE": list(_tree(report["pipelines"])),
    }
    lines = ["=" * 80, "LHP - PIPELINE DEPENDENCY ANALYSIS", "=" * 80]
    for title, body in sections.items():
        lines += ["", title, "-" * 40, *body] if body else []
    return "\n".join([*lines, ""])


def _details(report: Report) -> Iterator[str]:
    for name, pipeline in report["pipelines"].items():
        yield f"Pipeline: {name}"
        yield f"  Flowgroups: {pipeline['flowgroup_count']}"
        yield f"  Actions: {pipeline['action_count']}"
        yield f"  Depends on: {', '.join(pipeline['depends_on']) or 'None'}"
        yield f"  Stage: {pipeline['stage']}"
        yield f"  Can run parallel: {pipeline['can_run_parallel']}"
        if sources := pipeline["external_sources"]:
            yield f"  External sources: {', '.join(sources[:_SOURCES_SHOWN])}"
        if len(sources) > _SOURCES_SHOWN:
            yield f"    ... and {len(sources) - _SOURCES_SHOWN} more"
        yield ""


def _warning_lines(report: Report) -> Iterator[str]:
    if warnings := report["warnings"]:
        occurrences = report["metadata"]["total_warning_occurrences"]
        yield f"{len(warnings)} unresolved site(s) affecting {occurrences} action(s)"
    for warning in warnings:
        affected = warning["affected_actions"]
        names = (f"{action['flowgroup']}.{action['action']}" for action in affected)
        files = dict.fromkeys(action["edit_yaml_path"] for action in affected)
        yield f"  {warning['code']} {warning['file_path']}:{warning['line']}"
        yield f"    {warning['message']}"
        yield f"    Affected ({len(affected)}): {', '.join(names)}"
        yield f"    Add depends_on in: {', '.join(files)}"
        yield f"    Suggestion: {warning['suggestion']}"


def _tree(pipelines: dict[str, Any]) -> Iterator[str]:
    children = order.reversed_edges({name: own["depends_on"] for name, own in pipelines.items()})

    def branches(names: list[str], indent: str) -> list[tuple[str, str, bool]]:
        return [(name, indent, name == names[-1]) for name in reversed(names)]

    pending = branches([name for name, own in pipelines.items() if not own["stage"]], "")
    shown = set()
    while pending:
        name, indent, is_last = pending.pop()
        own = pipelines[name]
        size = f"{own['flowgroup_count']} flowgroups, {own['action_count']} actions"
        about = "already shown" if name in shown else size
        yield f"{indent}{'└' if is_last else '├'}── {name} ({about})"
        if name not in shown:
            shown.add(name)
            pending += branches(children[name], indent + ("    " if is_last else "│   "))
