import pytest

from tests.core.contract import check_python, resources
from tests.graph.support import CONFIG, config, drawn, parents

ROWS = {"sql": "SELECT 1 AS id"}
SCD1 = ROWS | {"strategy": "scd1", "business_key": ["id"]}
SCD2 = SCD1 | {"strategy": "scd2"}
SOURCE = {"source": {"system": "s", "object": "dbo.x"}}
CSV = {"s": {"type": "csv", "path": "/Volumes/x"}}
FILES = {"s": {"type": "storage_stream", "path": "/Volumes/x", "format": "json"}}


def generated(folder, table, systems=CSV):
    folder.write(config({"a.x": table, "b.orders": ROWS}, systems=systems))
    folder.run(f"generate {CONFIG} --catalog main")
    return check_python(folder.read("generated/dev/pipeline/a.x.py"))


def test_names_match_in_full_or_bare_and_the_rest_is_external(folder):
    sql = "SELECT * FROM main.`B`.One, two, other.three, a.x, erp.orders"
    folder.write(config({"a.x": sql, "b.one": ROWS, "b.Two": ROWS, "b.three": ROWS}))
    assert drawn(folder)["a.x"] == {
        "wave": 1,
        "depends_on": ["b.one", "b.two"],
        "external_sources": ["erp.orders", "other.three"],
    }


def test_table_schema_replaces_the_layer(folder):
    folder.write(config({"a.x": "SELECT * FROM mart.y", "b.y": ROWS | {"table_schema": "mart"}}))
    assert parents(folder) == {"mart.y": [], "a.x": ["mart.y"]}


def test_a_list_settles_a_doubt(folder):
    table = {"py": "result = spark.table(pick())", "depends_on": ["y"]}
    folder.write(config({"a.x": table, "a.y": ROWS})).run(f"validate {CONFIG}")
    assert parents(folder)["a.x"] == ["a.y"]


def test_without_depends_on_there_are_no_parents_but_a_warning(folder):
    table = {"logic": "x.sql"}
    folder.write(config({"a.x": table, "a.y": ROWS}) | {"x.sql": "SELECT * FROM a.y"})
    assert parents(folder)["a.x"] == []
    assert "a.x reads a.y but does not wait for it" in folder.run(f"validate {CONFIG}").output


@pytest.mark.parametrize(
    ("table", "says"),
    [
        ("SELECT * FROM orders", "'orders' could be b.orders or c.orders"),
        (ROWS | {"depends_on": ["orders"]}, "'orders' could be b.orders or c.orders"),
        (ROWS | {"depends_on": ["b.order"]}, "Did you mean 'b.orders'"),
        (ROWS | {"depends_on": "b.orders"}, "Write `auto`, or a list"),
        ("SELECT * FROM a.y", "dependency cycle: a.x → a.y → a.x"),
        (SOURCE | {"depends_on": "auto"}, "needs a logic file"),
        ({"logic": "x.scala", "depends_on": "auto"}, "neither a .sql nor a .py"),
        ({"logic": "gone.sql"}, "there is no file gone.sql"),
        ({"sql": " "}, "holds no SQL"),
        (ROWS | SOURCE, "'source'"),
        ({"source": {"system": "ss", "object": "x"}}, "there is no system 'ss'"),
        (ROWS | {"strategy": "scd1"}, "'business_key' is missing"),
        (ROWS | {"strategy": "upsert"}, "'upsert' is no valid strategy"),
        (ROWS | {"depend_on": "auto"}, "Did you mean 'depends_on'"),
        (ROWS | {"owner": "me"}, "unknown key 'owner'"),
        (ROWS | {"tags": ["Sales"]}, "lower-case"),
        (ROWS | {"table_schema": "a/b"}, "without a dot, space or slash"),
    ],
)
def test_a_mistake_is_an_error_with_a_line(folder, table, says):
    others = {"a.y": "SELECT * FROM a.x", "b.orders": ROWS, "c.orders": ROWS}
    folder.write(config({"a.x": table} | others, systems=CSV))
    output = folder.run(f"validate {CONFIG}", exit=1).output
    assert says in output and "pipeline.yaml:" in output


@pytest.mark.parametrize("text", ["", "[]", "a: 1", "a: {tables: [x]}", "a: {tables: {x: 1}}"])
def test_a_file_of_another_shape_is_an_error(folder, text):
    folder.write({"pipeline.yaml": text})
    assert "pipeline.yaml:1" in folder.run(f"graph {CONFIG}", exit=1).output


def test_files_from_windows_give_the_same_graph(tables):
    before = drawn(tables)
    files = {name: text for name, text in tables.snapshot().items() if "data/" not in name}
    tables.write({name: b"\xef\xbb\xbf" + t.replace(b"\n", b"\r\n") for name, t in files.items()})
    assert drawn(tables) == before


def test_the_example_becomes_a_bundle_with_one_pipeline(tables):
    tables.run(f"generate {CONFIG} --catalog main")
    first = tables.snapshot()
    assert [(key, p["catalog"]) for key, p in resources(tables.root).items()] == [
        ("pipeline_pipeline", "main")
    ]
    code = [check_python(path.read_text()) for path in tables.root.glob("generated/dev/*/*.py")]
    made = [c.of("materialized_view") + c.of("create_streaming_table") for c in code]
    assert {table["name"] for (table,) in made} == drawn(tables).keys()
    tables.run(f"generate {CONFIG} --catalog main")
    assert tables.snapshot() == first


def test_a_removed_table_loses_its_file(folder):
    generated(folder, ROWS)
    folder.write(config({"a.x": ROWS})).run(f"generate {CONFIG} --catalog main")
    assert [path.name for path in folder.root.glob("generated/dev/*/*")] == ["a.x.py"]


@pytest.mark.parametrize(
    ("table", "function", "arguments"),
    [
        (ROWS, "materialized_view", {"name": "a.x"}),
        (ROWS | {"strategy": "append"}, "append_flow", {"target": "a.x", "once": True}),
        (SCD1, "create_auto_cdc_flow", {"keys": ["id"], "stored_as_scd_type": 1}),
        (
            SCD1 | {"merge": {"sequence_by": ["at"], "delete_when": "x", "delete_mode": "hard"}},
            "create_auto_cdc_flow",
            {"sequence_by": "at", "apply_as_deletes": "_is_deleted"},
        ),
        (
            SCD1 | {"merge": {"delete_when": "x"}},
            "create_auto_cdc_flow",
            {"apply_as_deletes": None, "except_column_list": ["_lhp_loaded_at"]},
        ),
        (
            SCD2 | {"merge": {"snapshot": True, "ignore_columns": ["phone"]}},
            "create_auto_cdc_from_snapshot_flow",
            {"stored_as_scd_type": 2, "track_history_except_column_list": ["phone"]},
        ),
    ],
)
def test_strategy(folder, table, function, arguments):
    (given,) = generated(folder, table).of(function)
    assert {key: given.get(key) for key in arguments} == arguments


def test_a_stream_keeps_its_flow_and_so_its_checkpoint(folder):
    code = generated(folder, SOURCE | {"strategy": "append"}, FILES)
    assert code.of("append_flow") == [{"target": "a.x", "name": "f_a__x"}]


def test_a_secret_is_looked_up(folder):
    system = {"type": "sqlserver", "host": "h", "database": "d", "password": {"secret": "kv/p"}}
    (options,) = generated(folder, SOURCE, {"s": system}).spark_calls("options")
    assert (options["password"], options["dbtable"]) == ("<kv/p>", "dbo.x")


def test_a_bare_name_gets_its_schema(folder):
    assert generated(folder, "TABLE orders").spark_calls("sql")[0][0].strip() == "TABLE b.orders"
    logic = {"py": "from os import *\nresult = spark.table('orders')"}
    assert generated(folder, logic).spark_calls("table") == [("b.orders",)]


@pytest.mark.parametrize(
    ("table", "named"),
    [
        (SCD1 | {"unknown_member": True}, "`unknown_member`"),
        (SCD1 | {"surrogate_key": "sk"}, "`surrogate_key`"),
        (SCD1 | {"schema_policy": "fail"}, "`schema_policy: fail`"),
        (SCD1 | {"merge": {"snapshot": True}}, "`snapshot` with scd1"),
        (SCD2 | {"merge": {"delete_mode": "hard"}}, "`delete_mode: hard` with scd2"),
        (SCD2 | {"merge": {"snapshot": True, "snapshot_allow_empty": False}}, "`snapshot_allow"),
        (ROWS | {"merge": {"delete_when": "x"}}, "`delete_when` with `strategy: replace`"),
        (SOURCE, "`strategy: replace` on a stream"),
        ("SELECT * FROM a.x", "logic that reads its own table"),
        ("INSERT INTO z.z SELECT 1", "logic that writes z.z"),
    ],
)
def test_what_lakeflow_lacks_is_refused_by_name(folder, table, named):
    folder.write(config({"a.x": table}, systems=FILES))
    assert [*drawn(folder)] == ["a.x"]
    output = folder.run(f"generate {CONFIG} --catalog main", exit=1).output
    assert f"Lakeflow has no equal of {named}" in output
    assert not (folder.root / "generated").exists()
