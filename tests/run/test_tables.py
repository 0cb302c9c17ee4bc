import json
import re

import pytest

from tests.run.support import files, land, transform
from tests.support import flowgroup, load, write

pytestmark = pytest.mark.spark

RULES = """
    - {name: is_small, expression: id < 3, action: warn}
    - {name: has_id, expression: id IS NOT NULL, action: drop}
    - {name: not_seven, expression: id IS DISTINCT FROM 7, action: fail}
"""


def view(name, sql, **target):
    return write(name, None, "materialized_view", sql=sql, **target)


def test_flows_expectations_and_refreshes(project):
    backfill = write("t", "v_old", create_table=False) | {"name": "backfill", "once": True}
    project.write(
        flowgroup(
            "a",
            "f",
            files("v_web", "web", "id INT"),
            files("v_shop", "shop", "id INT"),
            transform("v_checked", "v_web", "data_quality", expectations_file="rules.yaml"),
            load("v_old", "old.sales.orders", readMode="batch"),
            write("t", ["v_checked", "v_shop"]),
            backfill,
        )
        | flowgroup(
            "b",
            "g",
            transform("v", "main.sales.t", sql="SELECT t.id FROM STREAM(main.sales.t)"),
            write("copy", "v"),
            view("total", "SELECT sum(main.sales.copy.id) AS n FROM main.sales.copy"),
        )
        | {"rules.yaml": RULES, "seeds/old.sales.orders.json": '[{"id": 100}]'}
        | land("web/1.json", {"id": 1}, {"id": 5}, {"id": None})
        | land("shop/1.json", {"id": 10})
    )
    output = project.run("run --html run.html").output
    assert re.search(r"main.sales.t +4 rows, .* s, .*has_id: 1 dropped", output), output
    assert "is_small: 2 failed" in output and "not_seven: 0 failed" in output
    assert '"status":["succeeded","succeeded","succeeded"]' in project.read("run.html")

    bad = land("web/2.json", {"id": 2}, {"id": 7})
    output = project.write(bad).run("run", exit=1).output
    assert "'not_seven'" in output and '{"id":7' in output and "rules.yaml:3" in output, output
    assert "Skipped: main.sales.copy, main.sales.total" in output
    project.run("run --full-refresh", exit=1)
    assert project.rows("SELECT count(*), sum(id) FROM main.sales.t") == [(4, 116)]

    (project.root / next(iter(bad))).unlink()
    project.write(land("web/3.json", {"id": 2})).run("run")
    assert project.rows("SELECT n FROM main.sales.total") == [(118,)]

    (project.root / "volumes/main/raw/landing/shop/1.json").unlink()
    project.run("run --select t --full-refresh")
    assert "rebuilt, since main.sales.t was loaded afresh" in project.run("run").output
    assert project.rows("SELECT n FROM main.sales.total") == [(108,)]
    assert len(list(project.root.glob(".lhp/run/dev/data/*"))) == 4


def test_declared_schemas_seeds_and_query_formats(project):
    schema = """id BIGINT NOT NULL PRIMARY KEY COMMENT 'a, b', zip VARCHAR(5),
        twice INT GENERATED ALWAYS AS (id * 2), m MAP<STRING, ARRAY<INT>>, day DATE,
        CONSTRAINT k FOREIGN KEY (id) REFERENCES other"""
    query = "SELECT id, `post code` AS zip, day FROM `my-lake`.geo.places"
    project.write(
        flowgroup(
            "p",
            "f",
            view("typed", query, table_schema=schema),
            view("extra", "SELECT 1 AS id, 2 AS more", table_schema="id INT"),
            view("nulls", "SELECT NULL AS id", table_schema="id INT NOT NULL"),
            view("filtered", "SELECT 1 AS id", row_filter="ROW FILTER f ON (id)"),
            view("parted", "SELECT 1 AS id", partition_columns=["idd"]),
            view("unseeded", "SELECT * FROM crm.geo.towns"),
            view("badly", "SELECT * FROM crm.geo.bad"),
        )
        | {"seeds/geo/my-lake.geo.places.csv": '\ufeffid;post code;day\r\n1;"00501";2026-01-02\r\n'}
        | {"seeds/crm.geo.bad.csv": "id\n1\nx\n", "seeds/crm.geo.bad.ddl": "id INT"}
    )
    output = project.run("run", exit=1).output
    for text in (
        "lacks the column more",
        "the column 'id' is NULL",
        "`row_filter` cannot run",
        "`idd` cannot be resolved",
        "seeds/crm.geo.towns.csv",
        "'x' in the column 'id' is not of type int\n  --> seeds/crm.geo.bad.csv:3",
    ):
        assert text in output
    sql = "SELECT *, 12345678901234567890.10 AS id, 'é,\"\\n' AS t FROM MAIN.sales.`typed`"
    found = project.run(["query", sql, "--format", "json"]).stdout
    assert json.loads(found, parse_float=str) == [
        {"id": 1, "zip": "00501", "twice": 2, "m": None, "day": "2026-01-02"}
        | {"id_": "12345678901234567890.10", "t": 'é,"\n'}
    ]
    assert project.run(["query", sql, "--format", "csv"]).stdout.split("\n")[:2] == [
        "id,zip,twice,m,day,id,t",
        '1,00501,2,,2026-01-02,12345678901234567890.10,"é,""',
    ]
    assert "(100 rows; --limit" in project.run(["query", "SELECT * FROM range(200)"]).stdout
    assert project.rows("SELECT * FROM typed WHERE false") == []
    output = project.run(["query", "SELECT * FROM main.sales.typd"], exit=1).output
    assert "Did you mean main.sales.typed?" in output
    output = project.run(["query", "SELECT * FROM typed", "-e", "prod"], exit=1).output
    assert "no table typed" in output

    sql = "SELECT X'ff' AS b, X'41' AS a, named_struct('k', NULL) AS s"
    assert project.run(["query", sql, "--format", "csv"]).stdout == 'b,a,s\n0xFF,A,"{""k"":null}"\n'
    project.run(["query", "DELETE FROM late"], exit=1)
    project.run(["query", "CREATE TABLE main.other.late AS SELECT 1 AS id"])
    assert project.rows("SELECT id FROM late") == [(1,)]
    assert project.rows("SHOW TABLES IN sales;") == [("main.sales.typed", "materialized view")]
    assert project.rows("show tables like 'b*'") == [("crm.geo.bad", "seed")]
    assert project.rows("SHOW SCHEMAS IN main") == [("main.other",), ("main.sales",)]


STEPS = """
    from pyspark.sql import functions as F


    def misspelt(df, spark, parameters):
        df = df.withColumn("one", F.lit(1))
        df = df.where(F.col("prise") > 1)
        return df.select("one")


    def raises(df, spark, parameters):
        return parameters["absent"]


    def in_a_worker(df, spark, parameters):
        @F.udf("int")
        def share(n):
            return 1 // (n - n)

        return df.select(share("id").alias("share"))
"""


def test_an_error_points_at_its_line(project):
    def python(name):
        step = transform(f"v_{name}", "v", "python", module_path="steps.py", function_name=name)
        return step | {"readMode": "batch"}, write(name, f"v_{name}", "materialized_view")

    project.write(
        flowgroup(
            "p",
            "f",
            load("v", "crm.sales.items", readMode="batch"),
            *(action for name in ("misspelt", "raises", "in_a_worker") for action in python(name)),
            write("in_a_file", None, "materialized_view", sql_path="q.sql"),
        )
        | {"steps.py": STEPS, "q.sql": "SELECT id,\n  price,\n  colour\nFROM crm.sales.items"}
        | {"seeds/crm.sales.items.csv": "id,price,name\n1,2,tea\n"}
        | {
            "pipelines/inline.yaml": """
                pipeline: q
                flowgroup: g
                actions:
                  - name: load
                    type: load
                    source:
                      type: sql
                      sql: |
                        SELECT id,
                          CAST(name AS INT) AS number
                        FROM STREAM crm.sales.items
                    target: v
                  - name: write
                    type: write
                    source: v
                    write_target: {type: streaming_table, table: main.sales.cast}
            """
        }
    )
    output = project.run("run", exit=1).output
    for message, place in {
        "`prise` cannot be resolved": "steps.py:6",
        "KeyError: 'absent'": "steps.py:11",
        "ZeroDivisionError": "steps.py:17",
        "`colour` cannot be resolved": "q.sql:3",
        "'tea' of the type": "pipelines/inline.yaml:10",
    }.items():
        assert re.search(rf"{re.escape(message)}.*\n  --> {place}:", output), output
    assert not re.search(r"org\.apache|Traceback|\bat \w+\.\w+|lhp_[0-9a-f]{16}", output)
