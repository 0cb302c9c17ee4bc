from datetime import date

import pytest
from jinja2 import UndefinedError

from lhp.emit.python import template
from lhp.project.schemas import action_kinds
from tests.core.contract import Declared, check_python, resources
from tests.support import flowgroup, load, write


def declared(project, path):
    project.run("generate -e dev")
    return check_python(project.read(f"generated/dev/{path}.py"))


def test_every_kind_keeps_to_the_contract(every_kind):
    result = every_kind.compile()
    families = ("load", "transform", "write", "sink")
    kinds = {f"{family}/{kind}" for family in families for kind in action_kinds()[family]}
    assert {action.kind for action in result.graph.actions} == kinds
    assert result.diagnostics == []
    for group in result.flowgroups:
        assert check_python(group.code).calls


def test_the_job_follows_the_tables(every_kind):
    every_kind.run("generate -e dev")
    tasks = resources(every_kind.root)["every_kind_orchestration"]["tasks"]
    after = {t["task_key"]: [p["task_key"] for p in t.get("depends_on", ())] for t in tasks}
    assert after == {
        "ingest_pipeline": [],
        "refine_pipeline": ["ingest_pipeline"],
        "serve_pipeline": ["ingest_pipeline", "refine_pipeline"],
    }


def test_a_template_and_a_preset_reach_the_reader(every_kind):
    code = declared(every_kind, "ingest/orders")
    hints = "id BIGINT NOT NULL, at TIMESTAMP"
    options = {"cloudFiles.format": "csv", "cloudFiles.schemaHints": hints, "header": "true"}
    assert code.spark_calls("options") == [options]
    assert code.spark_calls("load") == [("/Volumes/dev/raw/in/ORDERS",)]
    assert code.of("create_streaming_table") == [
        {
            "name": "dev.raw.orders",
            "comment": "Streaming table: orders",
            "table_properties": {"quality": "raw"},
            "cluster_by": ["id"],
        }
    ]


def test_flows_secrets_and_parameters(every_kind):
    code = declared(every_kind, "ingest/sources")
    flows = [(flow["name"], flow.get("once")) for flow in code.of("append_flow")]
    assert flows == [("f_events_1", None), ("f_events_2", None), ("f_backfill", True)]
    assert code.spark_calls("options")[0]["url"].endswith("?password=<dev_db/password>")
    parameters = {"since": date(2024, 1, 31), "limit": 10, "table": "old.raw.events"}
    code.imported.steps.get_df.assert_called_once_with(code.spark, parameters)
    code.spark.read.table.assert_any_call("v_history")


def test_a_view_is_defined_before_its_reader(every_kind):
    code = declared(every_kind, "refine/orders")
    order = [kwargs.get("name") for _, _, kwargs in code.calls if kwargs]
    assert order.index("v_raw") < order.index("v_enriched") < order.index("f_orders")


def test_modules_are_copied_with_their_local_imports(every_kind):
    every_kind.run("generate -e dev")
    package = "generated/dev/refine/custom_python_functions"
    steps = every_kind.read(f"{package}/steps.py")
    assert "from custom_python_functions.helpers.money import rounded" in steps
    assert '"dev.raw.customers"' in steps
    assert "def rounded" in every_kind.read(f"{package}/helpers/money.py")


@pytest.mark.parametrize(
    ("action", "flow"),
    [
        ({"name": "write_new-orders eu"}, "f_new_orders_eu"),
        ({"name": "Write_x"}, "f_Write_x"),
        ({"name": "f_x"}, "f_x"),
        ({"name": "renamed", "flow_name": "f_orders"}, "f_orders"),
    ],
)
def test_flow_names(project, action, flow):
    project.write(flowgroup("p", "g", load("v"), write("orders", "v") | action))
    assert declared(project, "p/g").of("append_flow")[0]["name"] == flow


@pytest.mark.parametrize(
    ("parts", "name"),
    [
        ({"database": "a.b", "table": "c"}, "a.b.c"),
        ({"catalog": "a", "database": "b", "table": "c"}, "a.b.c"),
        ({"catalog": "a", "table": "b.c"}, "a.b.c"),
        ({"catalog": "a", "schema": "b", "table": "a.b.c"}, "a.b.c"),
        ({"catalog": "a-1", "schema": "`b`", "table": "2024"}, "`a-1`.b.`2024`"),
        ({"catalog": "a", "schema": "b", "table": "a.other.c"}, "LHP-VAL-106"),
        ({"catalog": "x", "schema": "b", "table": "a.b.c"}, "LHP-VAL-106"),
        ({"catalog": "a", "schema": "b", "database": "x.y", "table": "c"}, "LHP-VAL-106"),
        ({"catalog": "a", "table": "c"}, "LHP-VAL-001"),
        ({"table": "a.b.c.d"}, "LHP-VAL-110"),
        ({"table": "a..c"}, "LHP-VAL-110"),
        ({"table": "a.b.c d"}, "LHP-VAL-110"),
    ],
)
def test_table_names(project, parts, name):
    source = load("v", source={"type": "delta"} | parts)
    result = project.write(flowgroup("p", "g", source, write("t", "v"))).compile()
    found = [d.code for d in result.diagnostics] or [result.graph.actions[0].reads[0].name]
    assert found == [name]


def test_columns_can_swap_names(project):
    shape = {"name": "s", "type": "transform", "transform_type": "schema", "source": "v"}
    shape |= {"target": "w", "schema_inline": "a -> b\nb -> a\n"}
    project.write(flowgroup("p", "g", load("v"), shape, write("t", "w")))
    columns = ["a", "b"]
    for old, new in declared(project, "p/g").spark_calls("withColumnRenamed"):
        columns = [new if column == old else column for column in columns]
    assert columns == ["b", "a"]


def test_a_view_may_have_the_name_of_its_module(project):
    step = {"name": "s", "type": "transform", "transform_type": "python", "source": "v"}
    step |= {"target": "clean", "module_path": "clean.py", "function_name": "clean"}
    project.write({"clean.py": "def clean(df, spark, parameters):\n    return df\n"})
    project.write(flowgroup("p", "g", load("v"), step, write("t", "clean")))
    assert declared(project, "p/g").imported.clean.clean.call_count == 1


def test_the_contract_refuses_an_unknown_argument():
    with pytest.raises(AssertionError, match="refresh_schedule"):
        Declared("from pyspark import pipelines as dp\ndp.materialized_view(refresh_schedule='')")


def test_a_sink_can_take_updates(project):
    target = {"type": "sink", "sink_type": "foreachbatch", "sink_name": "k"}
    target |= {"batch_handler": "df.show()", "output_mode": "update"}
    sink = write("k", "v") | {"write_target": target, "flow_spark_conf": {"a.b": 1}}
    project.write(flowgroup("p", "g", load("v"), sink))
    flow = {"target": "k", "name": "f_k_1", "spark_conf": {"a.b": "1"}}
    assert declared(project, "p/g").of("update_flow") == [flow]
    del target["batch_handler"]
    target |= {"sink_type": "delta", "options": {"path": "/out"}}
    assert project.write(flowgroup("p", "g", load("v"), sink)).codes() == ["LHP-VAL-006"]


def test_a_materialized_view_takes_expectations(project):
    view = write("t", None, "materialized_view", sql="SELECT 1 AS a", expectations_file="e.yaml")
    project.write(flowgroup("p", "g", view) | {"e.yaml": "a > 0: {name: some, action: drop}\n"})
    assert ("expect_all_or_drop", ({"some": "a > 0"},), {}) in declared(project, "p/g").calls


def test_a_template_fails_on_a_value_that_it_was_not_given():
    with pytest.raises(UndefinedError, match="options"):
        template("python/load/kafka.py.j2").render(target="v", function="v")
