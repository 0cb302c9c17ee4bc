"""`--remote`, against Spark's own Connect server."""

import os
import socket
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from lhp.run import engine
from tests.run.services import free_port, listens, serving
from tests.run.support import land
from tests.run.test_sinks import handler, orders, sink
from tests.support import write

pytestmark = pytest.mark.spark


@pytest.fixture(scope="module")
def server(tmp_path_factory, engines):
    """A session on it, and its address."""
    import pyspark

    folder, port = tmp_path_factory.mktemp("server"), free_port()
    with engine.open_engine():  # which downloads Delta
        from pyspark.sql.connect.session import SparkSession
    delta = f"jars/*/io.delta_delta-spark*-{version('delta-spark')}.jar"
    jars = next(engine.cache_folder().glob(delta))
    settings = {
        "connect.grpc.binding.address": "127.0.0.1",
        "connect.grpc.binding.port": port,
        "driver.extraClassPath": jars.with_name("*"),
        "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "sql.shuffle.partitions": 1,
        "databricks.delta.snapshotPartitions": 1,
        "ui.enabled": "false",
    }
    home = Path(pyspark.__file__).parent
    command = [home / "bin/spark-submit", *(f"--conf=spark.{k}={v}" for k, v in settings.items())]
    command += ["--class=org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("SPARK_")}
    env |= {"SPARK_HOME": home, "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with serving(command, folder / "log", lambda: listens(port), cwd=folder, env=env):
        spark = SparkSession(url := f"sc://127.0.0.1:{port}")
        spark.client.set_retry_policies([])  # or a server that is gone holds up the tests
        spark.sql("CREATE DATABASE theirs")
        spark.sql("CREATE TABLE theirs.items USING parquet AS SELECT 'a' AS item, 5 AS price")
        yield spark, url
        spark.stop()


def test_a_run_keeps_its_tables_and_leaves_the_servers_alone(project, server):
    spark, url = server
    priced = "SELECT sum(price) AS total FROM main.sales.orders JOIN theirs.items USING (item)"
    orders(
        project.write({"seeds/main.raw.notes.csv": "id\n0\n"}),
        write("orders", "v"),
        write("priced", None, "materialized_view", sql=priced),
        sink("named", "delta", options={"tableName": "main.out.named"}),
        handler(
            "saved",
            """
            df.write.mode("append").saveAsTable("main.out.saved")
            df.select("id").write.mode("overwrite").saveAsTable("main.raw.notes")
            """,
        ),
    )
    project.run(f"run --remote {url}")
    project.write(land("orders/2.json", {"id": 3, "item": "a"})).run(f"run --remote {url}")
    project.run(["query", "DROP TABLE IF EXISTS theirs.items", "--remote", url])
    for sql in "DROP SCHEMA theirs CASCADE", "DROP TABLE IDENTIFIER('theirs.' || lower('ITEMS'))":
        assert "LHP-RUN-008" in project.run(["query", sql, "--remote", url], exit=1).output
    project.run(["query", "DELETE FROM main.out.named WHERE id = 1", "--remote", url])

    sums = ", ".join(f"(SELECT sum(id) FROM {t})" for t in ("orders", "named", "saved", "notes"))
    sql = f"SELECT total, {sums} FROM priced"
    assert project.rows(f"{sql}, theirs.items", "--remote", url) == [(10, 6, 5, 6, 3)]
    assert project.rows(sql) == [(10, 6, 5, 6, 3)]
    assert spark.table("theirs.items").count() == 1
    # What stays is the database of each table that users' code or a sink made.
    assert spark.sql("SHOW DATABASES LIKE 'lhp_*'").count() == 2


def test_a_server_that_has_the_project_elsewhere(project, server, tmp_path):
    _, url = server
    orders(project.write({"seeds/main.raw.notes.csv": "id\n7\n"}), write("orders", "v"))
    (there := tmp_path / "there").mkdir()
    (project.root / "volumes").rename(there / "volumes")
    remote = "--remote", url, "--remote-root", there.as_uri()

    project.run(["run", *remote])

    assert project.rows("SELECT sum(o.id * n.id) FROM orders o, notes n", *remote) == [(21,)]
    assert list(there.rglob("*.parquet")) and not list(project.root.rglob("*.parquet"))


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("sc://127.0.0.1:{port}", "the server does not answer"),
        ("sc://localhost:{port}/;token=s3cret", "the server does not answer"),
        ("sc://127.0.0.1:port/;token=s3cret", "--remote is not valid"),
        ("sc://127.0.0.1:{port}/;s3cret", "--remote is not valid"),
    ],
)
def test_a_server_that_does_not_answer(project, address, message):
    remote = address.format(port=free_port())
    output = project.run(["query", "SELECT 1", "--remote", remote], exit=1).output
    assert message in output and "s3cret" not in output


def test_a_server_that_keeps_silent(project, monkeypatch):
    monkeypatch.setattr(engine, "_SECONDS_TO_ANSWER", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        remote = f"sc://127.0.0.1:{silent.getsockname()[1]}"
        output = orders(project, write("orders", "v")).run(["run", "--remote", remote], 1).output
    assert "the server does not answer" in output
