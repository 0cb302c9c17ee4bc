"""The notebook and the default view, on Spark and Delta, with event logs of Databricks' shape."""

import json
import runpy
import uuid
from datetime import UTC, datetime, timedelta
from unittest.mock import MagicMock

import pytest

from lhp.run import engine
from tests.bundle.test_bundle import chain
from tests.bundle.test_monitoring import CODE, NOTEBOOK, monitored
from tests.core.contract import Declared

pytestmark = pytest.mark.spark

EVENT = """
    origin STRUCT<pipeline_id STRING, pipeline_name STRING, update_id STRING, flow_name STRING>,
    timestamp TIMESTAMP, event_type STRING, details STRING
"""
START = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def spark():
    with engine.open_engine() as opened:
        from pyspark.sql.connect.session import SparkSession

        session = SparkSession.builder.remote(opened.url).create()
        yield session
        session.stop()


def test_every_event_is_gathered_once_and_summarised(project, spark, tmp_path):
    schema = f"logs_{uuid.uuid4().hex}"
    log = {"event_log": {"catalog": "spark_catalog", "schema": schema}}
    monitored(project, log, checkpoint_path=(tmp_path / "checkpoints").as_posix())
    project.write(chain("c")).run("generate -e dev")
    spark.sql(f"CREATE SCHEMA {schema}")

    def publish(pipeline, update, *events):
        rows = [
            (
                (f"id-{pipeline}", pipeline, update, flow),
                START + timedelta(seconds=at),
                kind,
                json.dumps({kind: details}),
            )
            for at, kind, flow, details in events
        ]
        writer = spark.createDataFrame(rows, EVENT).write.format("delta").mode("append")
        writer.saveAsTable(f"{schema}.{pipeline}")

    def gather():
        dbutils = MagicMock()
        runpy.run_path(project.root / NOTEBOOK, {"spark": spark, "dbutils": dbutils})
        return dbutils.notebook.exit.call_args.args[0]

    def counts():
        table = spark.table(f"{schema}.all_pipelines_event_log")
        return dict(table.groupBy("_source_pipeline").count().collect())

    with pytest.raises(RuntimeError, match="No event log exists yet"):
        gather()
    request = {"cause": "JOB_TASK", "full_refresh": False, "config": {"serverless": True}}
    request["runtime_version"] = {"dbr_version": "17.3"}
    rows = {"metrics": {"num_upserted_rows": 5, "num_deleted_rows": 1}}
    publish(
        "a",
        "first",
        (0, "create_update", None, request),
        (5, "update_progress", None, {"state": "RUNNING"}),
        (10, "flow_progress", "orders", rows),
        (20, "flow_progress", "orders", rows | {"data_quality": {"dropped_records": 3}}),
        (30, "flow_progress", "idle", {"status": "SKIPPED"}),
        (80, "update_progress", None, {"state": "COMPLETED"}),
        (90, "cluster_resources", None, {}),
    )
    publish("b", None, (0, "user_action", None, {"action": "CREATE"}))
    assert gather() == "Gathered 2 of 3 event logs. Not found: c."
    assert counts() == {"a": 7, "b": 1}

    # A log that cannot be streamed fails the run, and holds up no other.
    publish("b", "second", (0, "update_progress", None, {"state": "FAILED"}))
    spark.sql(f"CREATE VIEW {schema}.c AS SELECT * FROM {schema}.a")
    with pytest.raises(RuntimeError, match=r"Gathered 2 of 3 event logs\.\nc: "):
        gather()
    assert counts() == {"a": 7, "b": 2}

    [(query,)] = Declared(project.read(CODE)).spark_calls("sql")
    summary = spark.sql(query).drop("run_start_time", "run_end_time").orderBy("update_id")
    first, second = (row.asDict() for row in summary.collect())
    assert first == {
        "pipeline_name": "a",
        "pipeline_id": "id-a",
        "update_id": "first",
        "run_status": "COMPLETED",
        "trigger_cause": "JOB_TASK",
        "is_full_refresh": False,
        "dbr_version": "17.3",
        "compute_type": "Serverless",
        "duration_minutes": 1.5,
        "tables_processed": 1,
        "total_upserted_rows": 10,
        "total_deleted_rows": 2,
        "total_rows_affected": 12,
        "total_dropped_records": 3,
    }
    assert (second["run_status"], second["total_rows_affected"]) == ("FAILED", 0)
