"""Changes outside the flowgroups: monitoring, and the bundle's own files."""

import pytest

from tests.diff.support import SHOP, Repository

BUNDLE, CONFIG = "databricks.yml", "config/pipeline_config.yaml"
MONITORED = {
    "lhp.yaml": """
        name: shop
        event_log: {catalog: ops, schema: logs, name_suffix: _log}
        monitoring:
          checkpoint_path: /Volumes/ops/logs/c
          job_config_path: config/monitoring.yaml
          enable_job_monitoring: true
          materialized_views: [{name: counts, sql: SELECT count(*) AS n FROM main.sales.eu}]
    """,
    "config/monitoring.yaml": "tags: {team: data}\n",
}
VARIABLES = {
    BUNDLE: """
        bundle: {name: shop}
        include: [resources/lhp/*.yml]
        variables:
          catalog: {default: main}
          schema: {default: sales}
          team: {default: data}
        targets:
          dev: {workspace: {host: "https://a.invalid"}, variables: {team: "${var.schema}"}}
          prod: {variables: {catalog: live}}
    """,
    CONFIG: """
        project_defaults:
          catalog: ${var.catalog}
          schema: ${var.schema}
          tags: {team: "${var.team}"}
    """,
}


@pytest.fixture
def monitored(tmp_path):
    return Repository(tmp_path / "shop", SHOP | MONITORED)


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("monitoring:\n", "monitoring:\n  pipeline_name: watch\n", "is renamed to 'watch'"),
        ("name: shop", "name: store", "is renamed to 'store_event_log_monitoring'"),
        ("monitoring:\n", "monitoring:\n  enabled: false\n", "monitoring' is removed"),
        ("name: counts", "name: totals", "is renamed to ops.logs.totals"),
        ("  enable_job_monitoring: true\n", "", "the materialized view is removed"),
        ("logs/c", "logs/d", "`monitoring.checkpoint_path` changes"),
        ("_log}", "_events}", "`event_log.name_suffix` changes"),
    ],
)
def test_what_destroys_monitoring(monitored, old, new, words):
    change = monitored.edit("lhp.yaml", old, new).changes()[0]
    assert (change["class"], change["file"]) == ("destructive", "lhp.yaml")
    assert words in change["summary"]


def test_monitoring_comes_and_goes(monitored):
    assert monitored.changes() == []
    monitored.write({"lhp.yaml": "name: shop\n"})
    assert monitored.verdicts() == [("destructive", "counts"), ("destructive", "jobs_stats")]
    assert {c["class"] for c in monitored.commit().write(MONITORED).changes()} == {"safe"}


def test_a_query_of_monitoring_is_safe_and_no_edge_of_the_job(monitored):
    (change,) = monitored.edit("lhp.yaml", "sales.eu", "sales.orders").changes()
    assert (change["class"], change["table"]) == ("safe", "ops.logs.counts")
    assert "sales.orders" in monitored.line(change)


@pytest.mark.parametrize(
    "old, new, verdict",
    [
        ("name: shop", "name: store", "destructive"),
        ("a.invalid", "b.invalid", "destructive"),
        ("resources/lhp/", "resources/", "destructive"),
        ("default: main", "default: other", "destructive"),
        ("default: sales", "default: other", "destructive"),
        ("dev: {", "dev: {resources: {pipelines: {gold_pipeline: {storage: /a}}}, ", "destructive"),
        ('team: "${var.schema}"', "team: ops", "safe"),
        ("resources/lhp/*.yml", "./resources/*/*.yml", None),
        ("default: data", "default: ops", None),
        ("catalog: live", "catalog: other", None),
    ],
)
def test_the_bundle_file(tmp_path, old, new, verdict):
    changes = Repository(tmp_path / "shop", SHOP | VARIABLES).edit(BUNDLE, old, new).changes()
    assert (changes[0]["class"] if changes else None) == verdict
