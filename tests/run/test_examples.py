import shutil
from xml.etree import ElementTree

import pytest

from tests.support import REPOSITORY, Workspace

pytestmark = pytest.mark.spark


def example(name, tmp_path):
    ignore = shutil.ignore_patterns(".lhp", "generated", "resources")
    return Workspace(
        shutil.copytree(REPOSITORY / "examples" / name, tmp_path / name, ignore=ignore)
    )


def test_retail(tmp_path):
    retail = example("retail", tmp_path)
    assert "Updated 10 tables" in retail.run("run").output
    assert retail.rows("SELECT * FROM main.retail_dev_gold.revenue_by_country ORDER BY 1") == [
        ("France", 1, 12.0),
        ("Germany", 2, 27.0),
        ("Netherlands", 1, 30.0),
        ("Unknown", 1, 24.0),
    ]
    assert "1 test passed" in retail.run("test").output


def test_a_table_config_with_each_strategy(tmp_path):
    tables, config = example("tables", tmp_path), ("--config", "pipeline.yaml")
    tables.run(["run", *config])
    sales = "SELECT * FROM any_catalog.gold.fact_sales ORDER BY 1"
    assert tables.rows(sales, *config) == [(1, "north", 45.5), (2, "south", 12), (4, "north", 7.25)]

    customers = tables.read("data/customers.csv").replace("south", "west").replace("0110", "0999")
    header = tables.read("data/orders.csv").split("\n")[0]
    orders = f"{header}\n1,10,0,cancelled,2026-03-03 08:00:00\n2,11,13,paid,2026-03-03 08:00:00"
    tables.write({"data/customers.csv": customers, "data/orders.csv": orders})
    tables.run(["run", *config, "--max-workers", "2", "--live-html", "run.html"])
    assert tables.rows(sales, *config) == [(2, "west", 13), (4, "north", 7.25)]
    history = "SELECT customer_id, region, phone, __END_AT IS NULL FROM dim_customer ORDER BY 1, 2"
    assert tables.rows(history, *config) == [
        (10, "north", "555-0999", True),
        (11, "south", "555-0111", False),
        (11, "west", "555-0111", True),
        (12, "north", "555-0112", True),
    ]
    count = "SELECT count(*) FROM bronze.orders"
    assert tables.rows(count, *config) == [(8,)]
    tables.run(["run", *config, "--init", "--select", "bronze.orders"])
    tables.write({"data/orders.csv": orders.replace(",13,", ",13.5,")})
    output = tables.run(["run", *config, "--select", "bronze.orders"], exit=1).output
    assert "'amount' is of type int" in output and '"amount":13.5' in output
    assert tables.rows(count, *config) == [(2,)]


def test_a_table_config_reads_json_and_parquet(project):
    import pyarrow
    from pyarrow import parquet

    parquet.write_table(pyarrow.table({"id": [1], "name": ["a"]}), project.root / "p.parquet")
    config = """
        systems: {j: {type: json, path: j.json}, p: {type: parquet, path: p.parquet}}
        raw:
          tables:
            j: {source: {system: j, object: j}, strategy: scd1, business_key: [id]}
            p: {source: {system: p, object: p}, strategy: replace}
    """
    project.write({"c.yaml": config, "j.json": '{"id": 1, "n": 1}\n{"id": 2, "n": 1}'})
    project.run("run -c c.yaml")
    project.write({"j.json": '{"id": 1, "n": 2}'}).run("run -c c.yaml --select raw.j")
    query = "SELECT id, n, name FROM raw.j LEFT JOIN raw.p USING (id) ORDER BY id"
    assert project.rows(query, "-c", "c.yaml") == [(1, 2, "a"), (2, 1, None)]


TESTS = """
    unit_tests:
      - name: through_two_tables
        target: revenue
        given:
          - {input: bronze_view, rows: "order_id,product,quantity,price\\n1,a,1,0.10\\n2,A,2,0.10"}
        expect: {file: expected.csv}
      - name: a_view <&>
        target: v_tidy_orders
        given:
          - input: raw_orders
            rows: [{order_id: 1, product: " X", quantity: 3, price: 0.1}, {order_id: 2}]
        expect:
          rows: [{order_id: 1, product: x, amount: 0.3}, {order_id: 2, product: y}]
      - name: stops
        target: v_orders
        given: [{input: v_tidy_orders, rows: [{order_id: null, quantity: 1}]}]
        expect: {fails: has_id}
      - name: breaks
        target: revenue
        given: [{input: dev_silver.orders, rows: [{product: a}]}]
        expect: {rows: []}
"""


def test_the_starter_and_unit_tests(tmp_path):
    shop = Workspace(tmp_path / "shop")
    shop.run("init shop")
    tests = TESTS.replace("bronze_view", "v_raw_orders")
    shop.write({"unit_tests/more.yaml": tests, "expected.csv": "product,revenue\na,0.3\n"})
    assert "may be bronze/v_raw_orders, silver/v_raw_orders" in shop.run("test", exit=1).output
    shop.write(
        {"unit_tests/more.yaml": TESTS.replace("bronze_view", "v_raw_orders, pipeline: bronze")}
    )
    output = shop.run("test --junit-xml out/junit.xml", exit=1).output
    assert "3 tests passed, 2 failed" in output
    assert "failed  a_view <&> (unit_tests/more.yaml:7:5)" in output
    assert "  -  2         y        NULL\n  +  2         NULL     NULL\n" in output
    suite = ElementTree.parse(shop.root / "out/junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["5", "1", "1"]
    assert "`amount` cannot be resolved" in suite.find("*[@name='breaks']/error").text
    assert "1 test passed" in shop.run("test sto*").output
    assert not list(shop.root.glob(".lhp/run/*/*"))
