import threading

from hypothesis import given
from hypothesis import strategies as st

from lhp.graph.order import reachable
from lhp.run.scheduler import schedule
from lhp.run.tasks import plan_tasks
from tests.run.support import transform
from tests.support import flowgroup, load, write


def test_a_child_starts_while_a_table_of_an_earlier_wave_still_runs():
    child_ran = threading.Event()

    def work(name):
        if name == "child":
            child_ran.set()
        return name != "slow" or child_ran.wait(30)

    events = list(schedule({"slow": [], "parent": [], "child": ["parent"]}, work, 2))
    assert [event.result for event in events if event.status == "succeeded"] == [True] * 3


@st.composite
def graphs(draw):
    names = [f"t{n}" for n in range(draw(st.integers(1, 12)))]
    return {
        name: draw(st.sets(st.sampled_from(names[:n]))) if n else set()
        for n, name in enumerate(names)
    }


@given(graphs(), st.sets(st.integers(0, 11), max_size=3), st.integers(1, 4))
def test_a_failure_skips_its_descendants_and_nothing_else(parents, numbers, workers):
    failing = {f"t{n}" for n in numbers}

    def work(name):
        if name in failing:
            raise ValueError(name)

    status = {}
    for event in schedule(parents, work, workers):
        assert status.get(event.name) == (
            None if event.status in ("running", "skipped") else "running"
        )
        if event.status == "running":
            assert all(status[parent] == "succeeded" for parent in parents[event.name])
        status[event.name] = event.status
        assert list(status.values()).count("running") <= workers
    for name, own in parents.items():
        wanted = "failed" if name in failing else "succeeded"
        assert status[name] == ("skipped" if reachable(parents, own) & failing else wanted)


def test_a_selection_keeps_the_order_and_brings_its_temporary_tables(project):
    project.write(
        flowgroup("a", "a", load("v"), write("a", "v"))
        | flowgroup("b", "b", load("v", "main.sales.a"), write("b", "v"))
        | flowgroup(
            "c", "c", load("v", "main.sales.b"), transform("t", "v", "temp_table"), write("c", "t")
        )
    )
    graph = project.compile().graph
    tasks = plan_tasks(graph, graph.tables["main.sales.a"] + graph.tables["main.sales.c"])
    assert {name: task.parents for name, task in tasks.items()} == {
        "main.sales.a": (),
        "c/t": ("main.sales.a",),
        "main.sales.c": ("c/t",),
    }
