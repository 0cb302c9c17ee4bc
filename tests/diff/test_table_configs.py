"""What `lhp diff --against` says of a table config."""

import pytest

from tests.diff.support import Repository

TABLES = {
    "tables.yaml": """
        systems:
          till: {type: csv, path: data/orders.csv}
        bronze:
          tables:
            orders: {source: {system: till, object: orders}, strategy: append}
        silver:
          tables:
            orders:
              logic: orders.sql
              strategy: scd1
              business_key: [id]
              depends_on: auto
              tags: [daily]
        gold:
          tables:
            totals: {logic: totals.py, strategy: replace, depends_on: auto}
            report: {logic: report.sql, strategy: append, depends_on: auto}
    """,
    "orders.sql": "SELECT id, amount FROM bronze.orders",
    "report.sql": "SELECT * FROM gold.totals",
    "totals.py": "result = spark.table('silver.orders').limit(1)",
}


@pytest.mark.parametrize(
    "file, old, new, expected",
    [
        ("orders.sql", "SELECT id,", "select\n id,", []),
        ("orders.sql", "FROM bronze.", "FROM `Bronze`.", []),
        ("report.sql", "gold.totals", "totals", []),
        ("tables.yaml", "object: orders", "object: sales", []),
        ("totals.py", "limit(1)", "limit(2)", [("safe", "gold.totals")]),
        ("tables.yaml", "daily", "hourly", [("safe", "silver.orders")]),
        ("tables.yaml", "[id]", "[id, day]", [("full_refresh", "silver.orders")]),
        ("tables.yaml", "scd1", "scd2", [("full_refresh", "silver.orders")]),
        ("tables.yaml", "data/", "other/", [("full_refresh", "bronze.orders")]),
        ("orders.sql", ", amount", "", [("full_refresh", "silver.orders")]),
        (
            "tables.yaml",
            "}, strategy: append",
            "}, strategy: replace",
            [("destructive", "bronze.orders")],
        ),
        ("tables.yaml", "report: {", "sums: {", [("destructive", "gold.report")]),
    ],
)
def test_table_configs(tmp_path, file, old, new, expected):
    changes = (
        Repository(tmp_path / "t", TABLES).edit(file, old, new).changes("--config tables.yaml")
    )
    assert [(change["class"], change["table"]) for change in changes] == expected


def test_a_table_config_names_its_pipeline(tmp_path):
    repository = Repository(tmp_path / "t", TABLES)
    (repository.root / "tables.yaml").rename(repository.root / "shop.yaml")
    summaries = {change["summary"] for change in repository.changes("--config shop.yaml")}
    assert summaries == {"the pipeline 'tables' is renamed to 'shop'"}
