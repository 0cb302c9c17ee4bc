"""Each kind of data test, on rows that meet it and rows that do not."""

import re

import pytest

from tests.run.support import files, land
from tests.support import flowgroup

pytestmark = pytest.mark.spark

SEEDS = {
    "good": "id,customer,amount\n1,a,0\n2,b,10\n",
    "bad": "id,customer,amount\n1,a,-1\n1,z,10.5\n2,b,5\n",
    "nulls": "id,customer,amount\n,,\n,a,1\n3,b,1\n",
    "customers": "code\na\na\nb\n",
}


def cases():
    """The settings of each test, with the number of rows that break it."""
    lookups = {"lookup_table": "raw.customers", "lookup_columns": ["customer"]}
    positive = [{"name": "positive", "expression": "amount >= 0 -- or free"}]
    by_rows = {
        "uniqueness": ({"columns": ["id"]}, 1, 1),
        "referential_integrity": (
            {
                "reference": "raw.customers",
                "source_columns": ["customer"],
                "reference_columns": ["code"],
            },
            1,
            1,
        ),
        "all_lookups_found": (lookups | {"lookup_result_columns": ["code"]}, 1, 1),
        "range": ({"column": "amount", "min_value": 0, "max_value": 10}, 2, 1),
        "custom_expectations": ({"expectations": positive}, 1, 1),
    }
    for kind, (settings, bad, nulls) in by_rows.items():
        for source, broken in (("good", 0), ("bad", bad), ("nulls", nulls)):
            yield kind, source, settings | {"source": f"raw.{source}"}, broken
        if kind != "custom_expectations":
            yield kind, "excused", settings | {"source": "raw.nulls", "allow_nulls": True}, 0
    yield (
        "uniqueness",
        "filter",
        {"source": "raw.bad", "columns": ["id"], "filter": "amount > 0"},
        0,
    )
    required = {"required_columns": ["id", "amount"]}
    yield "completeness", "good", required | {"source": "raw.good"}, 0
    yield "completeness", "nulls", required | {"source": "raw.nulls"}, 2
    yield "completeness", "stream", required | {"source": "v_landed", "readMode": "stream"}, 1
    yield "row_count", "nulls", {"source": ["raw.bad", "raw.nulls"]}, 0
    yield "row_count", "bad", {"source": ["raw.good", "raw.bad"]}, 1
    yield "row_count", "tolerated", {"source": ["raw.good", "raw.bad"], "tolerance": 1}, 0
    yield "schema_match", "good", {"source": "raw.nulls", "reference": "raw.good"}, 0
    yield "schema_match", "type", {"source": "raw.bad", "reference": "raw.good"}, 1
    yield "schema_match", "names", {"source": "raw.customers", "reference": "raw.good"}, 4
    for source, broken in (("good", 0), ("bad", 1)):
        yield "custom_sql", source, {"sql": f"SELECT * FROM raw.{source} WHERE amount < 0"}, broken
    yield "custom_sql", "nulls", {"sql": "SELECT * FROM raw.nulls", "expectations": positive}, 1


def test_each_kind_passes_on_good_rows_and_fails_on_bad_ones(project):
    tests = {f"{kind}_{name}": (kind, own, broken) for kind, name, own, broken in cases()}
    actions = [
        {"name": name, "type": "test", "test_type": kind} | own
        for name, (kind, own, _) in tests.items()
    ]
    counted = [
        action | {"name": f"counted_{action['name']}", "on_violation": "warn"}
        for action in actions
        if tests[action["name"]][2] > 1
    ]
    landed = files("v_landed", "orders", "id INT, amount INT")
    project.write(flowgroup("checks", "checks", landed, *actions, *counted))
    project.write({f"seeds/raw.{name}.csv": rows for name, rows in SEEDS.items()})
    project.write(land("orders/1.json", {"id": 1, "amount": 1}, {"id": 2}))

    output = project.run("run --include-tests", exit=1).output

    found = dict(map(reversed, re.findall(r"^(done|failed) +checks/tmp_test_(\w+)", output, re.M)))
    wanted = {name: "failed" if broken else "done" for name, (_, _, broken) in tests.items()}
    assert found == wanted | {action["name"]: "done" for action in counted}, output
    assert output.count("LHP-RUN-007") == list(wanted.values()).count("failed"), output
    counts = re.findall(r"tmp_test_counted_(\w+) .*: (\d+) failed", output)
    assert {name: int(n) for name, n in counts} == {
        name: broken for name, (_, _, broken) in tests.items() if broken > 1
    }
