"""Users' own Python under `lhp run`."""

import json
from urllib.parse import quote

import pytest

from lhp.run.access import redacted
from tests.run.support import transform
from tests.support import flowgroup, write

SECRET = "open  'sesame'\n\\now"
COUNTER = """
    from pyspark.sql.datasource import DataSource, DataSourceReader, SimpleDataSourceStreamReader
    import steps

    class Batch(DataSourceReader):
        def read(self, partition):
            yield (steps.double(21),)

    class Stream(SimpleDataSourceStreamReader):
        def __init__(self, file):
            self.file = file

        def initialOffset(self):
            return {"n": 0}

        def read(self, start):
            end = {"n": int(open(self.file).read())}
            return self.readBetweenOffsets(start, end), end

        def readBetweenOffsets(self, start, end):
            return iter([(n,) for n in range(start["n"], end["n"])])

    class Counter(DataSource):
        def schema(self):
            return "n INT"

        def reader(self, schema):
            return Batch()

        def simpleStreamReader(self, schema):
            return Stream(self.options["file"])
"""


def loaded(name, kind="python", mode="batch", **source):
    """A load, and a table of its rows."""
    load = {"name": f"load_{name}", "type": "load", "readMode": mode, "target": f"v_{name}"}
    table = write(name, f"v_{name}", "materialized_view" if mode == "batch" else "streaming_table")
    return load | {"source": {"type": kind} | source}, table


@pytest.mark.spark
def test_modules_find_what_they_would_on_databricks(project, monkeypatch):
    monkeypatch.setenv("LHP_SECRET_MY_SCOPE_API_KEY", "abc")
    step = {"module_path": "code/enrich.py", "function_name": "enrich", "readMode": "batch"}
    source = {"module_path": "code/counter.py", "custom_datasource_class": "Counter"}
    source["options"] = {"file": str(project.root / "count")}
    project.write(
        flowgroup(
            "py",
            "py",
            *loaded("numbers", module_path="code/numbers.py"),
            transform("v_rich", "v_numbers", "python", **step),
            write("rich", "v_rich", "materialized_view"),
            *loaded("answer", "custom_datasource", **source),
            *loaded("counted", "custom_datasource", "stream", **source),
        )
        | flowgroup("other", "other", *loaded("other", module_path="other/numbers.py"))
        | {
            "count": "2",
            "code/counter.py": COUNTER,
            "code/steps.py": "import dlt\n\ndef double(n):\n    return 2 * n\n",
            "code/tools/__init__.py": "",
            "code/tools/text.py": "from .marks import MARK\n\ndef shout(n): return f'{n}{MARK}'\n",
            "code/tools/marks.py": "MARK = '!'\n",
            "other/numbers.py": "def get_df(spark, parameters):\n    return spark.range(7, 8)\n",
            "code/numbers.py": """
                from pyspark.sql import SparkSession

                session = SparkSession.builder.appName("numbers").getOrCreate()

                def get_df(spark, parameters):
                    assert session is spark is SparkSession.getActiveSession()
                    return session.range(1, 3)
            """,
            "code/enrich.py": """
                import dlt
                import pandas
                import pyspark.sql.functions as F
                from delta.tables import DeltaTable
                from pyspark import pipelines as dp
                from pyspark.dbutils import DBUtils

                import steps
                from tools.text import shout

                @F.pandas_udf("long")
                def doubled(ids: pandas.Series) -> pandas.Series:
                    return steps.double(ids)

                def enrich(df, spark, parameters):
                    spark.udf.register("shout", shout)
                    key = DBUtils(spark).secrets.get(scope="my-scope", key="api.key")
                    other = DeltaTable.forName(spark, "main.sales.other").toDF().toDF("other")
                    both = dlt.read("v_numbers").join(dp.read("main.sales.numbers"), "id")
                    return both.crossJoin(other).select(
                        doubled("id").alias("doubled"),
                        F.expr("shout(other)").alias("loud"),
                        F.lit(key + "${secret:my-scope/api.key}").alias("key"),
                    )
            """,
        }
    ).run("run")
    project.write({"count": "3"}).run("run --select main.sales.counted")
    assert project.rows(
        "SELECT *, (SELECT array_sort(collect_list(n)) FROM counted) FROM rich, answer ORDER BY 1"
    ) == [(n, "7!", "abcabc", 42, [0, 1, 2]) for n in (2, 4)]


@pytest.mark.spark
def test_no_failure_shows_a_secret(project, monkeypatch):
    monkeypatch.setenv("LHP_SECRET_VAULT_KEY", SECRET)
    bodies = {
        "raised": "print(key, [key]); raise ValueError({'key': key})",
        "logged": "logging.getLogger('mine').warning(key); sys.exit(key)",
        "cast": "return spark.range(1).select(F.lit(key).cast('int').alias('n'))",
        "column": "return spark.range(1).select(F.col(key))",
        "worker": "return spark.range(1).select(F.udf(lambda: int(key))().alias('n'))",
        "late": "return spark.range(1).select(F.udf(lambda: '${secret:vault/key}')().alias('n'))",
        "unset": "return '${secret:vault/other}'",
    }
    for name, body in bodies.items():
        code = f"""
            import logging, sys
            from pyspark.sql import functions as F

            def get_df(spark, parameters):
                key = "${{secret:vault/key}}"
                {body}
        """
        project.write({f"{name}.py": code})
        project.write(flowgroup("py", name, *loaded(name, module_path=f"{name}.py")))
    path = "/Volumes/main/raw/${secret:vault/key}"
    files = {"path": path, "format": "text"}
    project.write(flowgroup("py", "noted", *loaded("noted", "cloudfiles", "stream", **files)))

    output = project.run("run --html run.html", exit=1).output

    assert "sesame" not in output + project.read("run.html"), output
    assert output.count("[REDACTED]") >= 8, output
    assert "Set the environment variable LHP_SECRET_VAULT_OTHER" in output
    assert "workers cannot look up secrets" in output


@pytest.mark.parametrize(
    "spelling", [str, repr, json.dumps, str.upper, quote, lambda text: " ".join(text.split())]
)
def test_a_secret_is_hidden_however_it_is_spelt(monkeypatch, spelling):
    monkeypatch.setenv("LHP_SECRET_VAULT_KEY", SECRET)
    assert redacted(spelling(SECRET)).strip("'\"") == "[REDACTED]"
