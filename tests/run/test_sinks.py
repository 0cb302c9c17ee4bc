import textwrap

import pytest

from tests.run.support import files, land, transform
from tests.support import flowgroup, load, write

pytestmark = pytest.mark.spark

FILE_SINK = """
    import json, pathlib
    from pyspark.sql.datasource import DataSource, DataSourceStreamWriter, WriterCommitMessage

    class Writer(DataSourceStreamWriter):
        def __init__(self, file):
            self.file = file

        def write(self, rows):
            with open(self.file, "a") as file:
                file.writelines(f"{row.id}\\n" for row in rows)
            return WriterCommitMessage()

    class Lines(DataSource):
        @classmethod
        def name(cls):
            return "not_kafka"

        def streamWriter(self, schema, overwrite):
            return Writer(self.options["file"])
"""


def sink(name, kind, source="v", **target):
    target = {"type": "sink", "sink_type": kind, "sink_name": name} | target
    return {"name": f"write_{name}", "type": "write", "source": source, "write_target": target}


def handler(name, code, source="v"):
    return sink(name, "foreachbatch", source, batch_handler=textwrap.dedent(code).lstrip())


def orders(project, *actions):
    project.write(flowgroup("out", "out", files("v", "orders", "id INT, item STRING"), *actions))
    return project.write(land("orders/1.json", {"id": 1, "item": "a"}, {"id": 2, "item": "b"}))


def rows_in(project, *tables):
    """Each table's rows, as text."""
    row = "array_join(array_sort(collect_list(concat(id, item))), ' ')"
    selects = (f"(SELECT {row} FROM {table})" for table in tables)
    return project.rows(f"SELECT {', '.join(selects)}")[0]


def test_delta_and_custom_sinks_get_each_row_once(project):
    lines = project.root / "lines.txt"
    custom = {"module_path": "lines.py", "custom_sink_class": "Lines"}
    reader = write("copy", None, "materialized_view", sql="SELECT * FROM main.out.named")
    orders(
        project.write({"lines.py": FILE_SINK}),
        sink("named", "delta", options={"tableName": "main.out.named"}),
        sink("placed", "delta", options={"path": "s3://bucket/orders"}),
        sink("lines", "custom", options={"file": str(lines)}, **custom),
        reader,
    )
    output = project.run("run", exit=1).output
    assert "--allow custom" in output and "Failed: out/lines\n" in output
    assert not lines.exists()

    project.write(land("orders/2.json", {"id": 3, "item": "c"})).run("run --allow custom")
    tables = "main.out.named", "delta.`s3://bucket/orders`", "main.sales.copy"
    assert rows_in(project, *tables) == ("1a 2b 3c",) * 3
    assert sorted(lines.read_text().split()) == ["1", "2", "3"]
    assert (project.root / "volumes/s3/bucket/orders/_delta_log").is_dir()
    project.run(["query", "DROP TABLE main.out.named"])
    assert "there is no table" in project.run(["query", "TABLE main.out.named"], exit=1).output


def test_handlers_write_merge_and_get_a_failed_batch_again(project):
    orders(
        project,
        handler("saved", 'df.write.mode("append").saveAsTable("main.out.saved")'),
        handler(
            "merged",
            """
            df.createOrReplaceTempView("batch")
            spark.sql("CREATE TABLE IF NOT EXISTS main.out.merged (id INT, item STRING)"
                      " LOCATION 's3://bucket/merged'")
            df.sparkSession.sql('''
                MERGE INTO main.out.merged AS t USING batch AS s ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET t.item = s.item
                WHEN NOT MATCHED THEN INSERT (id, item) VALUES (s.id, s.item)''')
            """,
        ),
        handler(
            "by_api",
            """
            from delta.tables import DeltaTable
            from pyspark.sql import functions as F

            if not spark.catalog.tableExists("main.out.by_api"):
                df.writeTo("main.out.by_api").create()
                return
            df.createOrReplaceTempView("t")
            table = DeltaTable.forName(spark, "main.out.by_api")
            merge = table.alias("t").merge(df.alias("s"), "t.id = s.id")
            merge.whenMatchedUpdate(set={"t.item": "s.item"}).whenNotMatchedInsertAll().execute()
            table.update(F.col("id") == 3, {"item": "upper(item)"})
            table.delete("id = 1")
            assert spark.table("t").count() == 2
            df.write.mode("overwrite").save("/Volumes/main/out/by.path")
            DeltaTable.forPath(spark, "/Volumes/main/out/by.path").delete("id = 2")
            """,
        ),
        handler(
            "afresh",
            """
            spark.sql("CREATE SCHEMA IF NOT EXISTS main.out")
            spark.sql("DROP TABLE IF EXISTS main.out.afresh")
            df.write.saveAsTable("main.out.afresh")
            """,
        ),
        handler(
            "flaky",
            """
            import os

            with open("calls.txt", "a") as calls:
                print(batch_id, sorted(row.id for row in df.collect()), file=calls)
            if os.path.exists("broken"):
                raise ValueError("not now")
            """,
        ),
    )
    output = project.write({"broken": ""}).run("run", exit=1).output
    assert "ValueError: not now" in output and "Failed: out/flaky\n" in output

    (project.root / "broken").unlink()
    project.write(land("orders/2.json", {"id": 2, "item": "x"}, {"id": 3, "item": "c"})).run("run")
    assert project.read("calls.txt").splitlines() == ["0 [1, 2]", "0 [1, 2]", "1 [2, 3]"]
    tables = "main.out.saved", "main.out.merged", "main.out.by_api", "main.out.afresh"
    tables += ("delta.`/Volumes/main/out/by.path`",)
    assert rows_in(project, *tables) == ("1a 2b 2x 3c", "1a 2x 3c", "2x 3C", "2x 3c", "3c")


def test_a_handler_gets_updates_and_columns_of_any_name(project):
    note = (
        "with open({!r}, 'a') as file: print(batch_id, sorted(map(tuple, df.collect())), file=file)"
    )
    totals = handler("totals", note.format("totals.txt"), "v_totals")
    totals["write_target"]["output_mode"] = "update"
    orders(
        project,
        transform("v_totals", "v", sql="SELECT item, sum(id) AS `a sum` FROM STREAM(v) GROUP BY 1"),
        transform("v_odd", "v", sql="SELECT id AS `an id`, NULL AS nothing FROM STREAM(v)"),
        totals,
        handler("odd", note.format("odd.txt"), "v_odd"),
    ).run("run")
    project.write(land("orders/2.json", {"id": 3, "item": "a"})).run("run")
    assert project.read("totals.txt") == "0 [('a', 1), ('b', 2)]\n1 [('a', 4)]\n"
    assert project.read("odd.txt") == "0 [(1, None), (2, None)]\n1 [(3, None)]\n"


def test_a_sink_without_its_secret_leaves_the_other_tables_of_its_file_running(project):
    target = {"type": "sink", "sink_type": "delta", "sink_name": "out"}
    target["options"] = {"path": "/Volumes/${secret:s/k}/out"}
    sink = {"name": "send", "type": "write", "source": "v", "write_target": target}
    project.write(flowgroup("p", "f", load("v"), write("kept", "v"), sink))
    output = project.write({"seeds/raw.sales.orders.csv": "id\n1\n"}).run("run", exit=1).output
    assert "LHP_SECRET_S_K" in output and "Failed: p/out\n" in output
    assert "Use --full-refresh" in project.run(["query", "DROP TABLE kept"], exit=1).output
    assert project.rows("SELECT * FROM kept") == [(1,)]
