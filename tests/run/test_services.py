"""JDBC and Kafka, which a run contacts only when it is allowed to."""
# ruff: noqa: F811 - fixtures are imported

import pytest

from lhp.run.access import Access
from lhp.run.statements import with_local_paths
from tests.run.services import PASSWORD, doorbell, kafka, postgres  # noqa: F401
from tests.run.support import land, transform
from tests.run.test_python import loaded
from tests.run.test_sinks import handler, orders, sink
from tests.support import flowgroup

MESSAGES = transform("v_messages", "v", sql="SELECT concat(id, item) AS value FROM STREAM(v)")


@pytest.mark.spark
def test_nothing_is_contacted_unless_it_is_allowed(project, doorbell):
    address = f"127.0.0.1:{doorbell.port}"
    url, brokers = f"jdbc:postgresql://{address}/shop", {"bootstrap_servers": address}
    using = f"OPTIONS (url '{url}', dbtable 't')"
    handlers = {
        "jdbc": [
            f"df.write.jdbc({url!r}, 't')",
            f"df.write.format('JDBC').options(url={url!r}, dbtable='t').save()",
            f"spark.read.jdbc({url!r}, 't', predicates=['true']).count()",
            f'spark.sql("CREATE TEMP VIEW t USING org.apache.spark.sql.jdbc {using}")',
            f'spark.sql("CREATE TABLE main.out.t USING `jdbc` {using}")',
        ],
        "kafka": [
            f"df.write.format('kafka').option('kafka.bootstrap.servers', '{address}').save()"
        ],
    }
    orders(
        project,
        MESSAGES,
        sink("events", "kafka", "v_messages", topic="t", **brokers),
        *loaded("events_in", "kafka", "stream", subscribe="t", **brokers),
        *loaded("customers", "jdbc", url=url, table="t"),
        *loaded("seeded", "jdbc", url=url, table="t"),
        *loaded("seeded_events", "kafka", "stream", subscribe="t", **brokers),
        *(handler(f"{k}_{n}", code) for k, own in handlers.items() for n, code in enumerate(own)),
    )
    project.write({"seeds/v_seeded.csv": "id\n1\n", "seeds/v_seeded_events.csv": "value\nx\n"})

    output = project.run("run", exit=1).output

    assert (output.count("--allow jdbc"), output.count("--allow kafka")) == (6, 3), output
    assert project.rows("SELECT * FROM seeded, seeded_events") == [(1, "x")]
    assert "--allow jdbc" in project.run(["query", f"CREATE TABLE t USING jdbc {using}"], 1).output
    assert doorbell.rings == 0


@pytest.mark.spark
@pytest.mark.services
def test_rows_go_to_and_come_from_postgres_and_kafka(project, postgres, kafka, monkeypatch):
    monkeypatch.setenv("LHP_SECRET_DB_PASSWORD", PASSWORD)
    monkeypatch.setenv("LHP_SECRET_DB_URL", postgres.url)
    monkeypatch.setenv("LHP_SECRET_DB_WRONG", "not the s3cret")
    login = {"url": "${secret:db/url}", "user": "shop", "password": "${secret:db/password}"}
    to_postgres = (
        f"df.select('id', 'item').write.jdbc({login['url']!r}, 'orders', 'append', {login})"
    )
    orders(
        project,
        MESSAGES,
        sink("events", "kafka", "v_messages", topic="orders", bootstrap_servers=kafka),
        handler("to_postgres", to_postgres),
    )
    topic = {"subscribe": "orders", "options": {"startingOffsets": "earliest"}}
    project.write(
        flowgroup(
            "back",
            "back",
            *loaded("events", "kafka", "stream", bootstrap_servers=kafka, **topic),
            *loaded("orders", "jdbc", table="orders", **login),
            *loaded("total", "jdbc", query="SELECT sum(id) AS total FROM orders", **login),
        )
    )
    project.write({"seeds/v_orders.csv": "id,item\n0,seed\n"})
    run = "run --allow jdbc --allow kafka --select"
    project.run(f"{run} path:pipelines/out")
    project.run(f"{run} path:pipelines/back")
    project.write(land("orders/2.json", {"id": 3, "item": "c"})).run(f"{run} path:pipelines/out")
    project.run(f"{run} path:pipelines/back")

    assert postgres.sql("SELECT * FROM orders ORDER BY id") == ["1|a", "2|b", "3|c"]
    assert project.rows(
        "SELECT string(value) FROM main.sales.events UNION ALL SELECT string(total) FROM total"
        " UNION ALL SELECT concat(item, id) FROM orders ORDER BY 1"
    ) == [(text,) for text in ("1a", "2b", "3c", "6", "a1", "b2", "c3")]

    wrong = loaded("wrong", "jdbc", table="orders", **login | {"password": "${secret:db/wrong}"})
    echoed = loaded("echoed", "jdbc", table="t", **login | {"user": "${secret:db/password}"})
    project.write(flowgroup("bad", "bad", *wrong, *echoed))
    output = project.run(f"{run} path:pipelines/bad", exit=1).output
    assert 'password authentication failed for user "shop"' in output
    assert 'failed for user "[REDACTED]"' in output and "s3cret" not in output


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM delta.`{}`",
        "VACUUM '{}'",
        "INSERT OVERWRITE DIRECTORY '{}' USING csv SELECT 1",
        "CREATE TEMP VIEW v USING csv OPTIONS (header 'true', path = '{}')",
        "SELECT * FROM parquet.`{}` JOIN b USING (kafka) WHERE path = 's3://text'",
    ],
)
def test_a_cloud_path_in_sql_is_a_folder_unless_storage_is_allowed(sql):
    written = sql.format("s3://bucket/x")
    assert with_local_paths(written, Access("/p", ())) == sql.format("/p/volumes/s3/bucket/x")
    assert with_local_paths(written, Access("/p", ["storage"])) == written
