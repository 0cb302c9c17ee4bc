"""Properties of the order, on random graphs that go through a table config's files."""

import tempfile
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from lhp.compile import Options
from lhp.compile.tables import analyse_tables
from lhp.graph.levels import nodes_at, only
from tests.graph.support import CONFIG, config, drawn
from tests.support import Workspace, flowgroup, write


@st.composite
def graphs(draw, acyclic=True):
    """Each table's parents. A table may read itself."""
    names = draw(st.permutations([f"l{n % 3}.t{n}" for n in range(draw(st.integers(1, 12)))]))
    return {
        name: draw(st.sets(st.sampled_from(names[: index + 1] if acyclic else names), max_size=3))
        for index, name in enumerate(names)
    }


def query(own):
    return " UNION ".join(["SELECT 1", *(f"SELECT * FROM {name}" for name in sorted(own))])


def analysed(graph):
    with tempfile.TemporaryDirectory() as root:
        Workspace(Path(root)).write(config({name: query(own) for name, own in graph.items()}))
        return analyse_tables(Path(root, "pipeline.yaml"), Options(code=False))


def ancestors(graph, name):
    return {a for parent in set(graph[name]) - {name} for a in (parent, *ancestors(graph, parent))}


@given(graphs())
def test_every_edge_goes_to_a_later_wave_and_no_wave_is_skipped(graph):
    nodes = nodes_at(analysed(graph).graph)
    assert nodes.keys() == graph.keys()
    for name, node in nodes.items():
        assert set(node.parents) == graph[name] - {name}
        assert node.wave == max((nodes[parent].wave + 1 for parent in node.parents), default=0)


@given(graphs(acyclic=False))
def test_a_cycle_is_reported_if_there_is_one_and_it_is_real(graph):
    messages = [diagnostic.message for diagnostic in analysed(graph).diagnostics]
    try:
        TopologicalSorter({name: own - {name} for name, own in graph.items()}).prepare()
    except CycleError:
        assert messages
    else:
        assert not messages
    for message in messages:
        path = message.removeprefix("dependency cycle: ").split(" → ")
        assert path[0] == path[-1] and len(set(path)) == len(path) - 1 > 1
        assert all(parent in graph[child] for parent, child in pairwise(path))


@given(graphs(acyclic=False), st.data())
def test_the_order_in_a_config_changes_nothing(graph, data):
    first, second = analysed(graph), analysed(dict(data.draw(st.permutations([*graph.items()]))))
    assert [*nodes_at(first.graph).items()] == [*nodes_at(second.graph).items()]
    assert sorted(d.message for d in first.diagnostics) == sorted(
        d.message for d in second.diagnostics
    )


@given(graphs(), st.data())
def test_the_order_of_flowgroup_files_changes_nothing(graph, data):
    def drawing(names):
        with tempfile.TemporaryDirectory() as root:
            project = Workspace(Path(root)).write({"lhp.yaml": "name: shop"})
            for number, name in enumerate(names):
                schema, table = name.split(".")
                sql = query(f"main.{parent}" for parent in graph[name])
                action = write(table, None, "materialized_view", schema=schema, sql=sql)
                (document,) = flowgroup(table, table, action).values()
                project.write({f"pipelines/{number:02}.yaml": document})
            return [*drawn(project, "--no-cache").items()]

    nodes = drawing(graph)
    assert nodes == drawing(data.draw(st.permutations([*graph])))
    assert {name: node["depends_on"] for name, node in nodes} == {
        f"main.{name}": sorted(f"main.{p}" for p in own - {name}) for name, own in graph.items()
    }


@given(graphs(), st.data())
def test_a_selection_keeps_the_order_through_omitted_tables(graph, data):
    chosen = data.draw(st.sets(st.sampled_from([*graph]), min_size=1))
    nodes = only(nodes_at(analysed(graph).graph), chosen)
    kept = {name: node.parents for name, node in nodes.items()}
    assert kept.keys() == chosen
    assert all(ancestors(kept, name) == ancestors(graph, name) & chosen for name in chosen)


def test_a_chain_of_ten_thousand_tables(folder):
    def chain(first):
        lines = (
            f"    t{n}: {{logic: x.sql, strategy: replace, depends_on: [{parent}]}}\n"
            for n, parent in enumerate([first, *(f"t{n}" for n in range(9999))])
        )
        folder.write({"x.sql": "SELECT 1", "pipeline.yaml": "a:\n  tables:\n" + "".join(lines)})

    chain("")
    nodes = drawn(folder, f"{CONFIG} --select +t9999")
    assert [node["wave"] for node in nodes.values()] == [*range(10_000)]
    assert drawn(folder, f"{CONFIG} --select t0,t9999")["a.t9999"]["depends_on"] == ["a.t0"]
    chain("t9999")
    assert "dependency cycle: a.t0 → a.t1 → " in folder.run(f"graph {CONFIG}", exit=1).output
