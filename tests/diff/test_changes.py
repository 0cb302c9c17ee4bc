"""What `lhp diff --against` says of each kind of change."""

import pytest

from tests.diff.support import Repository
from tests.support import flowgroup, load, write

ORDERS, LATEST, REVENUE = (f"pipelines/{name}.yaml" for name in ("orders", "latest", "revenue"))
EXPORT, TEMPLATE, CLEAN = "pipelines/export.yaml", "templates/ingest.yaml", "sql/clean.sql"
CONFIG = "config/pipeline_config.yaml"
SAFE, REFRESH, DESTRUCTIVE = "safe", "full_refresh", "destructive"
RETENTION = "table_properties: {delta.logRetentionDuration: 1 day}"


@pytest.fixture
def shop(tmp_path):
    return Repository(tmp_path / "shop")


def said(change):
    return " ".join(change[key] for key in ("summary", "effect", "advice"))


EDITS = {
    "a view's query": (REVENUE, "sum(", "avg(", SAFE, "revenue", "recomputes"),
    "a comment": (ORDERS, "All orders", "Every order", SAFE, "orders", "comment"),
    "a tag": (ORDERS, "domain: sales", "domain: shop", SAFE, "orders", "tag"),
    "an expectation": ("expectations/orders.yaml", "drop", "fail", SAFE, "latest", "has_id"),
    "a filter": (CLEAN, "amount >", "amount >=", SAFE, "latest", "new rows"),
    "a new column": (CLEAN, "id, at,", "id, at, day,", SAFE, "latest", "new rows"),
    "a declared column": (ORDERS, "amount INT", "amount INT, b DATE", SAFE, "orders", "columns"),
    "clustering": (ORDERS, "comment:", "cluster_columns: [id]\n      comment:", SAFE, "orders", ""),
    "CDC keys": (LATEST, "[id]", "[id, day]", REFRESH, "latest", "full refresh"),
    "the sequence": (LATEST, "by: at", "by: seen", REFRESH, "latest", "sequence"),
    "the SCD type": (LATEST, "type: 1", "type: 2", REFRESH, "latest", "SCD type"),
    "a source": (CLEAN, "sales.orders", "sales.eu", REFRESH, "latest", "checkpoint"),
    "one of two sources": (ORDERS, "sales.us}", "sales.ca}", REFRESH, "orders", "f_orders_2"),
    "state": (CLEAN, "SELECT", "SELECT DISTINCT", REFRESH, "latest", "state"),
    "a dropped column": (CLEAN, "id, at,", "id,", REFRESH, "latest", "'at' is dropped"),
    "a cast": (CLEAN, "AS INT", "AS DATE", REFRESH, "latest", "from INT to DATE"),
    "a declared type": (ORDERS, "id BIGINT", "id INT", REFRESH, "orders", "from BIGINT to INT"),
    "Python": ("code/shape.py", "to_json", "to_csv", REFRESH, "feed", "cannot judge"),
    "a key's value": (CLEAN, "id, at,", "CAST(id AS INT) AS id, at,", REFRESH, "latest", "'id'"),
    "retention": (ORDERS, "comment:", f"{RETENTION}\n      comment:", REFRESH, "orders", "history"),
    "a sink's topic": (EXPORT, "topic: orders", "topic: sales", REFRESH, "feed", "from now on"),
    "a table's name": (REVENUE, "sales.revenue", "sales.income", DESTRUCTIVE, "revenue", "renamed"),
    "a table's pipeline": (REVENUE, ": gold", ": silver", DESTRUCTIVE, "revenue", "pipelineId"),
    "a flow's name": (LATEST, "write_latest", "save", DESTRUCTIVE, "latest", "flow_name: f_latest"),
    "a sink's name": (EXPORT, "name: feed", "name: out", DESTRUCTIVE, "feed", "every row again"),
}


@pytest.mark.parametrize("name", EDITS)
def test_one_edit(shop, name):
    file, old, new, verdict, table, words = EDITS[name]
    (change,) = (c for c in shop.edit(file, old, new).changes() if c["table"])
    assert (change["class"], change["table"].rpartition(".")[2]) == (verdict, table)
    assert words in said(change)
    assert change["file"] == file
    assert new.split("\n")[0] in shop.line(change)


@pytest.mark.parametrize(
    "file, old, new",
    [
        (CLEAN, "SELECT id, at,", "-- The clean rows\nselect `ID`,\n  (at),"),
        (CLEAN, "STREAM(main.sales.orders)\nWHERE amount", "STREAM orders o WHERE o.amount"),
        (ORDERS, "id BIGINT, amount INT", "ID bigint,  amount  int"),
        (ORDERS, "v_eu", "v_europe"),
        (ORDERS, "name: load_eu", "name: read_eu"),
        (ORDERS, "flowgroup: orders", "flowgroup: all_orders"),
        (ORDERS, "table: main.sales.orders", "table: Orders\n      database: main.sales"),
        (LATEST, "name: write_latest", "name: save\n    flow_name: f_latest"),
        (LATEST, "        scd_type: 1\n", ""),
        ("code/shape.py", "def value():", 'def value( ):  # the row\n    """As JSON."""'),
        (TEMPLATE, "format: csv", "format: CSV"),
        ("code/shape.py", "return 1", "return 2"),
    ],
)
def test_no_change_in_meaning(shop, file, old, new):
    shop.edit(ORDERS, "      comment: All orders", "      comment: Orders").commit()
    assert shop.edit(file, old, new).changes() == []


def test_moved_files_are_no_change(shop):
    shop.edit(LATEST, CLEAN, "queries/c.sql").edit(EXPORT, "code/shape", "lib/encoding")
    moves = {
        CLEAN: "queries/c.sql",
        "code/shape.py": "lib/encoding.py",
        ORDERS: "pipelines/a/b.yml",
    }
    shop.write({new: shop.read(old) for old, new in moves.items()}).remove(*moves)
    assert shop.changes() == []


def test_a_new_table_in_a_new_pipeline(shop):
    shop.write(flowgroup("extra", "extra", load("v", "main.sales.us"), write("copy", "v")))
    assert {(c["class"], c["summary"]) for c in shop.changes()} == {
        (SAFE, "the pipeline is added"),
        (SAFE, "the streaming table is added"),
    }


def test_a_removed_table_names_its_old_place_and_readers(shop):
    change, *others = shop.remove(LATEST).changes()
    assert (change["class"], change["table"]) == (DESTRUCTIVE, "main.sales.latest")
    assert (change["pipeline"], change["file"], change["line"]) == ("silver", LATEST, 15)
    assert change["in_ref"]
    assert change["downstream"] == ["main.sales.revenue"]
    assert "stays readable" in change["effect"]
    assert others == []


def test_a_pipeline_may_drop_the_tables_that_it_loses(shop):
    settings = "schema: sales, configuration: {pipelines.dropInactiveTables: true}"
    assert {c["class"] for c in shop.edit(CONFIG, "schema: sales", settings).changes()} == {
        DESTRUCTIVE
    }
    assert "drops the old table" in shop.commit().remove(LATEST).changes()[0]["effect"]


def test_a_removed_pipeline(shop):
    changes = shop.remove("pipelines/bronze.yaml").changes()
    assert shop.verdicts() == [(DESTRUCTIVE, "eu"), (DESTRUCTIVE, "us")]
    assert "drops its tables" in changes[0]["effect"]
    assert changes[0]["downstream"] == [
        "feed",
        *(f"main.sales.{t}" for t in ("latest", "orders", "revenue")),
    ]
    assert changes[-1]["summary"] == "in the job, the pipeline no longer waits for 'bronze'"


def test_a_renamed_pipeline(shop):
    changes = shop.edit("pipelines/bronze.yaml", "pipeline: bronze", "pipeline: raw").changes()
    assert [(c["class"], c["new_pipeline"]) for c in changes] == [(DESTRUCTIVE, "raw")] * 2
    assert changes[0]["summary"] == "the pipeline 'bronze' is renamed to 'raw'"
    assert shop.line(changes[0]) == "pipeline: raw"


def test_a_table_that_changes_its_kind(shop):
    shop.write(flowgroup("gold", "revenue", load("v", "main.sales.orders"), write("revenue", "v")))
    (change,) = shop.remove(REVENUE).changes()
    assert change["class"] == DESTRUCTIVE
    assert change["summary"] == "the materialized view becomes a streaming table"


def test_reordered_sources(shop):
    changes = shop.edit(ORDERS, "[v_eu, v_us]", "[v_us, v_eu]").changes()
    assert {(c["class"], shop.line(c)) for c in changes} == {(DESTRUCTIVE, "source: [v_us, v_eu]")}
    assert "checkpoint" in changes[0]["effect"]


@pytest.mark.parametrize(
    "sources, verdicts",
    [
        ("[v_eu, v_us, main.sales.ca]", {SAFE}),
        ("[main.sales.ca, v_eu, v_us]", {DESTRUCTIVE, REFRESH}),
        ("[v_us]", {DESTRUCTIVE}),
    ],
)
def test_sources_that_come_and_go(shop, sources, verdicts):
    assert {c["class"] for c in shop.edit(ORDERS, "[v_eu, v_us]", sources).changes()} == verdicts


def test_a_second_source_renames_the_first_flow(shop):
    change, added = shop.edit(LATEST, "source: v_checked", "source: [v_checked, v_eu]").changes()
    assert change["summary"] == "the flow 'f_latest' is renamed to 'f_latest_1'"
    assert "flow_name: f_latest`" in change["advice"]
    assert added["class"] == SAFE


def test_a_change_through_a_template(shop):
    changes = shop.edit(TEMPLATE, "name: write_", "name: save_").changes()
    assert shop.verdicts() == [(DESTRUCTIVE, "eu"), (DESTRUCTIVE, "us")]
    assert shop.line(changes[0]) == "- name: save_{{ table }}"
    assert changes[0]["related"][0]["file"] == "pipelines/bronze.yaml"


def test_partitioning_through_a_preset(shop):
    changes = shop.edit("presets/standard.yaml", "[day]", "[month]").changes()
    assert shop.verdicts() == [(REFRESH, "eu"), (REFRESH, "us")]
    assert shop.line(changes[0]) == "partition_columns: [month]"


@pytest.mark.parametrize(
    "old, new, verdicts, line",
    [
        (
            "main/raw",
            "main/new",
            [(REFRESH, "eu"), (REFRESH, "us")],
            "path: ${landing}/{{ table }}",
        ),
        ("least: 0", "least: 5", [(SAFE, "latest")], "WHERE amount > ${least}"),
    ],
)
def test_a_change_through_a_token(shop, old, new, verdicts, line):
    change = shop.edit("substitutions/dev.yaml", old, new).changes()[0]
    assert shop.verdicts() == verdicts
    assert shop.line(change) == line
    assert new in shop.line(change["related"][-1])


@pytest.mark.parametrize(
    "old, new, verdict, certain",
    [
        ("Trigger: 10", "Trigger: 99", SAFE, True),
        ("header: true", "header: false", REFRESH, False),
        ("header: true", "header: true, cloudFiles.cleanSource: DELETE", DESTRUCTIVE, True),
        ("format: csv", "format: json", REFRESH, True),
    ],
)
def test_reader_options(shop, old, new, verdict, certain):
    changes = shop.edit(TEMPLATE, old, new).changes()
    assert [(c["class"], c["certain"]) for c in changes] == [(verdict, certain)] * 2


def test_a_default_schema_moves_the_tables_that_name_none(shop):
    changes = shop.edit(CONFIG, "schema: sales", "schema: shop").changes()
    moved = [change for change in changes if change["new_table"]]
    assert [(c["class"], c["new_table"], c["file"]) for c in moved] == [
        (DESTRUCTIVE, f"main.shop.{table}", CONFIG) for table in ("eu", "us")
    ]


@pytest.mark.parametrize(
    "setting, verdict",
    [
        ("channel: PREVIEW", SAFE),
        ("configuration: {pipelines.trigger.interval: 1 hour}", SAFE),
        ("configuration: {spark.sql.session.timeZone: CET}", REFRESH),
        ("catalog: other", DESTRUCTIVE),
        ("storage: /mnt/x", DESTRUCTIVE),
    ],
)
def test_pipeline_settings(shop, setting, verdict):
    shop.write({CONFIG: f"{shop.read(CONFIG)}---\npipeline: silver\n{setting}\n"})
    (change,) = shop.changes()
    assert (change["class"], change["pipeline"], shop.line(change)) == (verdict, "silver", setting)


def test_jobs_and_their_edges(shop):
    shop.edit(REVENUE, "sales.latest", "sales.eu")
    shop.write({"config/job_config.yaml": "project_defaults: {max_concurrent_runs: 2}"})
    assert {c["summary"] for c in shop.changes() if not c["table"]} == {
        "in the job, the pipeline now waits for 'bronze'",
        "the job 'shop_orchestration' changes its max_concurrent_runs",
    }


def test_a_view_that_feeds_several_tables(shop):
    batch = write("summary", "v_shared", "materialized_view")
    shop.write(flowgroup("p", "f", load("v_shared", "a.b.c"), write("log", "v_shared"), batch))
    shop.commit().edit("pipelines/p/f.yaml", "a.b.c", "a.b.d")
    assert shop.verdicts() == [(REFRESH, "log"), (SAFE, "summary")]


@pytest.mark.parametrize("mode, verdict", [("batch", SAFE), ("stream", DESTRUCTIVE)])
def test_a_renamed_temporary_table(shop, mode, verdict):
    step = {"name": "t", "type": "transform", "transform_type": "temp_table", "readMode": mode}
    reader = write("out", "stage_a", "materialized_view")
    shop.write(flowgroup("p", "f", step | {"source": "a.b.c", "target": "stage_a"}, reader))
    shop.commit().edit("pipelines/p/f.yaml", "stage_a", "stage_b")
    assert dict(map(reversed, shop.verdicts())) == {"stage_a": verdict, "out": SAFE}


def test_a_private_table_with_two_writers(shop):
    second = write("t", "a.b.d", create_table=False) | {"name": "more"}
    shop.write(flowgroup("p", "f", second, write("t", "a.b.c", private=True))).commit()
    (change,) = shop.edit("pipelines/p/f.yaml", "private: true", "private: false").changes()
    assert change["summary"] == "the private streaming table becomes a streaming table"


def test_a_flow_that_runs_once_needs_a_refresh_for_any_change(shop):
    view = load("v", readMode="batch")
    view["source"]["where_clause"] = ["x > 1"]
    shop.write(flowgroup("p", "f", view, write("t", "v") | {"once": True})).commit()
    assert shop.edit("pipelines/p/f.yaml", "x > 1", "x > 2").verdicts() == [(REFRESH, "t")]


def test_snapshots(shop):
    config = {"source": "a.b.c", "keys": ["id"]}
    shop.write(
        flowgroup("p", "f", write("t", None, mode="snapshot_cdc", snapshot_cdc_config=config))
    )
    assert shop.commit().edit("pipelines/p/f.yaml", "name: write_t", "name: other").changes() == []
    assert shop.edit("pipelines/p/f.yaml", "a.b.c", "a.b.d").verdicts() == [(REFRESH, "t")]


def test_data_tests_are_safe_to_change_and_remove(shop):
    test = {"name": "ids", "type": "test", "test_type": "uniqueness", "columns": ["id"]}
    shop.write(flowgroup("checks", "f", test | {"source": "main.sales.latest"})).commit()
    assert shop.edit("pipelines/checks/f.yaml", "- id", "- at").changes() == []
    assert shop.verdicts("--include-tests") == [(SAFE, "tmp_test_ids")]
    assert shop.remove("pipelines/checks/f.yaml").verdicts("--include-tests") == [
        (SAFE, "tmp_test_ids")
    ]


def test_quarantine(shop):
    settings = "mode: quarantine\n    quarantine: {dlq_table: main.sales.dlq, source_table: orders}"
    shop.edit(LATEST, "source: v_clean", f"source: v_clean\n    {settings}")
    assert shop.verdicts() == [(REFRESH, "latest"), (SAFE, "dlq")]
    shop.commit().edit("expectations/orders.yaml", "id IS NOT NULL", "id > 0")
    assert shop.verdicts() == [(SAFE, "dlq"), (SAFE, "latest")]
    assert shop.commit().edit(LATEST, "v_clean", "v_tidy").verdicts() == [(DESTRUCTIVE, "dlq")]


def test_a_table_that_refuses_a_full_refresh_says_so(shop):
    shop.edit("presets/standard.yaml", "owner: sales", "pipelines.reset.allowed: false").commit()
    change = shop.edit("presets/standard.yaml", "[day]", "[month]").changes()[0]
    assert "pipelines.reset.allowed" in change["advice"]


@pytest.mark.parametrize("column, verdict", [("id", REFRESH), ("at", REFRESH), ("note", SAFE)])
def test_a_cdc_key_of_the_same_type_and_another_value(shop, column, verdict):
    shop.edit(CLEAN, "id, at,", "md5(id) AS id, md5(at) AS at, md5(note) AS note,").commit()
    (change,) = shop.edit(CLEAN, f"md5({column})", "md5(other)").changes()
    assert (change["class"], change["file"]) == (verdict, CLEAN)


def test_a_change_feed_is_safe_to_start_but_not_to_end(shop):
    shop.edit("presets/standard.yaml", "owner: sales", "delta.enableChangeDataFeed: true")
    assert {change["class"] for change in shop.changes()} == {SAFE}
    shop.commit().edit("presets/standard.yaml", "true", "false")
    assert shop.verdicts() == [(REFRESH, "eu"), (REFRESH, "us")]


def test_an_imported_module_is_named(every_kind):
    shop = Repository(every_kind.root, {}).edit("lib/helpers/money.py", "return df", "return 1")
    assert {(c["class"], shop.line(c)) for c in shop.changes()} == {(REFRESH, "return 1")}


def test_a_key_that_changes_before_python_is_not_safe(every_kind):
    shop = Repository(every_kind.root, {})
    shop.edit("pipelines/refine.yaml", "id: BIGINT", "n -> id: BIGINT")
    assert shop.verdicts() == [(REFRESH, "latest"), (REFRESH, "orders")]
    assert shop.commit().edit("pipelines/refine.yaml", "id > 0", "id > 1").verdicts() == [
        (SAFE, "latest"),
        (SAFE, "orders"),
    ]


def test_a_metadata_column_is_named(every_kind):
    shop = Repository(every_kind.root, {}).edit("lhp.yaml", "current_timestamp", "current_date")
    assert {(c["class"], c["file"], c["line"]) for c in shop.changes()} == {
        (REFRESH, "lhp.yaml", 5)
    }
