"""Data tests as they are compiled. tests/run/test_data_tests.py runs them."""

import pytest

from tests.core.contract import assert_formatted
from tests.support import flowgroup, load, write

ORDERS, CUSTOMERS = "main.sales.orders", "main.sales.customers"
RULE = {"name": "positive", "expression": "amount > 0"}
KINDS = {
    "row_count": {"source": [ORDERS, CUSTOMERS]},
    "uniqueness": {"columns": ["id"], "filter": f"id IN (SELECT id FROM {CUSTOMERS})"},
    "referential_integrity": {
        "reference": CUSTOMERS,
        "source_columns": ["customer"],
        "reference_columns": ["id"],
    },
    "all_lookups_found": {
        "lookup_table": CUSTOMERS,
        "lookup_columns": ["customer"],
        "lookup_result_columns": ["id"],
    },
    "schema_match": {"reference": CUSTOMERS},
    "custom_sql": {"sql": f"SELECT * FROM {CUSTOMERS} WHERE id < 0"},
    "completeness": {"required_columns": ["id"]},
    "range": {"column": "amount", "min_value": 0},
    "custom_expectations": {"expectations": [RULE]},
}
OF_ONE_TABLE = ("completeness", "range", "custom_expectations")
FILE = "generated/dev/checks/checks.py"


def check(project, kind, **settings):
    action = {"name": "t", "type": "test", "test_type": kind, "source": ORDERS}
    return project.write(
        {"substitutions/dev.yaml": "dev: {}\n"}
        | flowgroup("orders", "orders", load("v"), write("orders", "v"))
        | flowgroup("customers", "customers", load("v"), write("customers", "v"))
        | flowgroup("checks", "checks", action | KINDS[kind] | settings)
    )


def code(project, flags=""):
    project.run(f"generate -e dev --include-tests {flags}")
    assert_formatted(project.read(FILE))
    return project.read(FILE)


@pytest.mark.parametrize("kind", KINDS)
def test_a_test_waits_for_what_it_reads(project, kind):
    result = check(project, kind).compile(include_tests=True)
    assert result.diagnostics == []
    others = set() if kind in OF_ONE_TABLE else {"customers"}
    assert result.graph.pipelines["checks"] == {"orders"} | others
    assert f'name="tmp_test_t", comment="Test: {kind}", private=True' in code(project)
    assert "checks" not in project.compile().pipelines


@pytest.mark.parametrize("kind", KINDS)
def test_a_sandbox_tests_its_own_tables(project, kind):
    project.write({".lhp/profile.yaml": "sandbox: {namespace: ann, pipelines: ['*']}\n"})
    text = code(check(project, kind), "--sandbox")
    assert "main.sales.ann_" in text
    assert ORDERS not in text
    assert CUSTOMERS not in text


@pytest.mark.parametrize(
    ("low", "high", "condition"),
    [
        (-1, 2.5, "amount >= -1.0 AND amount <= 2.5"),
        ("00501", "99950", "amount >= '00501' AND amount <= '99950'"),
        ("2020-01-01", "current_date()", "amount >= '2020-01-01' AND amount <= current_date()"),
        (None, "O'Neil", r"amount <= 'O\\'Neil'"),
    ],
)
def test_bounds(project, low, high, condition):
    assert condition in code(check(project, "range", min_value=low, max_value=high))


def test_an_expectation_takes_the_tests_action_unless_it_has_one(project):
    rules = [RULE, RULE | {"name": "strict", "on_violation": "fail"}]
    text = code(check(project, "custom_expectations", expectations=rules, on_violation="warn"))
    assert '@dp.expect_all({"positive"' in text
    assert '@dp.expect_all_or_fail({"strict"' in text


def test_odd_names_are_quoted(project):
    settings = {"name": "a b-c", "source": "my-shop.sales.orders", "columns": ["a-b", "lower(c)"]}
    text = code(check(project, "uniqueness", **settings))
    assert 'name="tmp_test_a_b_c"' in text
    assert "FROM `my-shop`.sales.orders" in text
    assert "GROUP BY `a-b`, lower(c)" in text


def test_a_streaming_view_is_tested_as_a_stream(project):
    action = {"name": "t", "type": "test", "test_type": "range", "source": "v"} | KINDS["range"]
    check(project, "range").write(flowgroup("checks", "checks", load("v"), action))
    (warning,) = project.compile(include_tests=True).diagnostics
    assert "readMode" in warning.hint
    project.write(flowgroup("checks", "checks", load("v"), action | {"readMode": "stream"}))
    assert project.codes(include_tests=True) == []
    assert "FROM STREAM(v)" in code(project)


@pytest.mark.parametrize(
    ("kind", "settings", "fault"),
    [
        ("row_count", {"source": [ORDERS]}, "VAL-104"),
        ("row_count", {"tolerance": -1}, "VAL-104"),
        ("uniqueness", {"columns": None}, "VAL-001"),
        ("uniqueness", {"readMode": "stream"}, "VAL-107"),
        ("uniqueness", {"on_violation": "wran"}, "VAL-006"),
        ("completeness", {"filter": "id > 0"}, "VAL-102"),
        ("referential_integrity", {"source_columns": ["a", "b"]}, "VAL-200"),
        ("all_lookups_found", {"lookup_result_columns": ["a", "b"]}, "VAL-200"),
        ("range", {"min_value": None}, "VAL-105"),
        ("range", {"min_value": 10, "max_value": 9}, "VAL-201"),
        ("custom_sql", {"sql": None}, "VAL-105"),
        ("custom_expectations", {"expectations": []}, "VAL-104"),
        ("custom_expectations", {"expectations": [RULE, RULE]}, "CFG-116"),
    ],
)
def test_faults(project, kind, settings, fault):
    assert check(project, kind, **settings).codes(include_tests=True) == [f"LHP-{fault}"]
