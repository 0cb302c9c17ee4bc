"""What a project from Lakehouse Plumber relies on. Expected values are what its 0.9.3 gives."""

import pytest

from tests.core.test_kinds import declared
from tests.support import flowgroup, load, write

FILES = ("a_1", "x/a_2", "x/y/b", "x/y/w/e", "z/c", "z/x/d")


def view(name):
    return write(name, None, "materialized_view", sql="SELECT 1")


def names(project):
    return " ".join(sorted(group.name for group in project.compile().flowgroups))


@pytest.mark.parametrize(
    ("pattern", "chosen"),
    [
        ("c.yaml", "c"),
        ("a_*.yaml", "a_1"),
        ("**/a_*.yaml", "a_1 a_2"),
        ("**/x*", ""),
        ("x/*", "a_2 b e"),
        ("*/d.yaml", "d"),
        ("x/**/y/*.yaml", "b e"),
        ("y/b.yaml", ""),
    ],
)
def test_include_patterns(project, pattern, chosen):
    for path in FILES:
        name = path.rpartition("/")[2]
        (document,) = flowgroup("p", name, view(name)).values()
        project.write({f"pipelines/{path}.yaml": document})
    assert names(project.write({"lhp.yaml": {"include": [pattern]}})) == chosen


@pytest.mark.parametrize(
    ("config", "chosen"),
    [
        ({"include": ["p/own.yaml"]}, "near own"),
        ({"instance_include": ["sites/*.yaml"]}, "far other own"),
    ],
)
def test_only_instance_include_selects_instances(project, config, chosen):
    spec = {"pipeline": "p", "flowgroup": "%{n}", "actions": [view("%{n}")]}
    files = {
        "lhp.yaml": config,
        "blueprints/b.yaml": {"name": "b", "parameters": [{"name": "n"}], "flowgroups": [spec]},
        "pipelines/near.yaml": "use_blueprint: b\nparameters: {n: near}\n",
        "sites/eu/far.yaml": "blueprint: b\nn: far\n",
    }
    project.write(files | flowgroup("p", "own", view("own")) | flowgroup("p", "other", view("x")))
    assert names(project) == chosen


def test_schema_beside_database_may_hold_the_columns(project):
    action = write("t", "v", database="main.sales", schema="a INT, b STRING")
    project.write(flowgroup("p", "g", load("v"), action))
    (table,) = declared(project, "p/g").of("create_streaming_table")
    assert (table["name"], table["schema"]) == ("main.sales.t", "a INT, b STRING")


def test_an_empty_comment_leaves_none(project):
    project.write(flowgroup("p", "g", load("v"), write("t", "v", comment="")))
    assert declared(project, "p/g").of("create_streaming_table") == [{"name": "main.sales.t"}]


def test_a_snapshot_flow_does_not_need_the_source_of_its_action(project):
    config = {"source": "raw.sales.t", "keys": ["id"]}
    action = write("t", "v_gone", mode="snapshot_cdc", snapshot_cdc_config=config)
    assert project.write(flowgroup("p", "g", action)).codes() == []


@pytest.mark.parametrize(("more", "codes"), [({}, ["LHP-VAL-102"]), ({"scd_type": 2}, [])])
def test_a_key_that_the_peer_ignores_cannot_change_the_scd_type(project, more, codes):
    config = {"keys": ["id"], "sequence_by": "at", "stored_as_scd_type": 2} | more
    project.write(flowgroup("p", "g", load("v"), write("t", "v", mode="cdc", cdc_config=config)))
    assert project.codes() == codes


def test_idle_keys_that_change_no_data_only_warn(project):
    action = write("t", None, "materialized_view", sql="SELECT 1", create_table=False)
    result = project.write(flowgroup("p", "g", action | {"target": "t"})).compile()
    assert [d.severity for d in result.diagnostics] == ["warning", "warning"]
