"""The reports of `lhp dag`, in the peer's formats."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from lhp import __version__
from lhp.graph import order
from lhp.graph.link import Graph
from lhp.model import Diagnostic


def summary(graph: Graph, warnings: Sequence[Diagnostic]) -> dict[str, Any]:
    stages = order.stages(graph.pipelines)
    stage_of = {name: number for number, stage in enumerate(stages) for name in stage}
    actions = Counter(action.pipeline for action in graph.actions)
    flowgroups = Counter(
        pipeline for pipeline, _ in {(a.pipeline, a.flowgroup) for a in graph.actions}
    )
    external = defaultdict(set)
    for index, read, producers in graph.links:
        if not producers:
            external[graph.actions[index].pipeline].add(read.name)
    sources = sorted({name for names in external.values() for name in names})
    cycles = order.cycles(graph.pipelines)
    return {
        "metadata": {
            "total_pipelines": len(actions),
            "total_external_sources": len(sources),
            "total_stages": len(stages),
            "has_circular_dependencies": bool(cycles),
            "total_warnings": len({warning.message for warning in warnings}),
            "total_warning_occurrences": len(warnings),
        },
        "pipelines": {
            name: {
                "depends_on": sorted(parents),
                "flowgroup_count": flowgroups[name],
                "action_count": actions[name],
                "external_sources": sorted(external[name]),
                "can_run_parallel": name in stage_of and len(stages[stage_of[name]]) > 1,
                "stage": stage_of.get(name),
            }
            for name, parents in sorted(graph.pipelines.items())
        },
        "execution_stages": stages,
        "external_sources": sources,
        "circular_dependencies": cycles,
        "warnings": [
            {"code": w.code, "message": w.message, "suggestion": w.hint} for w in warnings
        ],
        "generation_info": {"generator": "lhp", "version": __version__},
    }


def as_json(report: dict[str, Any]) -> str:
    return json.dumps(report, indent=2, ensure_ascii=False) + "\n"


def as_text(report: dict[str, Any]) -> str:
    lines = ["=" * 80, "PIPELINE DEPENDENCY ANALYSIS", "=" * 80, ""]
    lines += [
        f"Stage {n}: {', '.join(stage)}" for n, stage in enumerate(report["execution_stages"], 1)
    ]
    for name, pipeline in report["pipelines"].items():
        lines += [
            "",
            f"Pipeline: {name}",
            f"  Depends on: {', '.join(pipeline['depends_on']) or 'None'}",
        ]
    return "\n".join(lines) + "\n"


def as_dot(title: str, parents: Mapping[str, Collection[str]]) -> str:
    lines = [f"digraph {title}_dependencies {{", "  rankdir=LR;", "  node [shape=box];"]
    lines += [f"  {json.dumps(node)};" for node in sorted(parents)]
    lines += [
        f"  {json.dumps(p)} -> {json.dumps(node)};"
        for node in sorted(parents)
        for p in sorted(parents[node])
    ]
    return "\n".join([*lines, "}", ""])
