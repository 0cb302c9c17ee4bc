"""Quarantine as it is compiled. tests/run/test_quarantine.py runs it."""

import re

import pytest

from tests.core.contract import assert_formatted
from tests.support import flowgroup, load, write

DLQ = "main.ops.dlq"
FILE = "generated/dev/bronze/orders.py"


def quarantine(target, source="v", source_table="main.sales.orders", **settings):
    return {
        "name": f"check_{target}",
        "type": "transform",
        "transform_type": "data_quality",
        "source": source,
        "target": target,
        "expectations_file": "rules.yaml",
        "mode": "quarantine",
        "quarantine": {"dlq_table": DLQ, "source_table": source_table},
    } | settings


def orders(project, *actions, rules="amount > 0: {name: positive, action: drop}"):
    actions = (load("v"), *(actions or [quarantine("good")]), write("orders", "good"))
    files = {"substitutions/dev.yaml": "dev: {}\n", "rules.yaml": rules}
    return project.write(files | flowgroup("bronze", "orders", *actions))


def test_the_names_that_key_checkpoints(project):
    other = quarantine("other", "raw.sales.returns", "main.sales.returns")
    orders(project, quarantine("good"), other).run("generate -e dev --strict")
    text = project.read(FILE)
    assert_formatted(text)
    parts = ("_clean", "_recycled", "dlq_sink", "recycle_sink", "quarantine_flow", "recycle_flow")
    assert set(re.findall(r'name="([\w.]+)"', text)) == {
        *(f"{part}_{stem}" for part in parts for stem in ("v", "raw_sales_returns")),
        *("v", "good", "other", "main.sales.orders", "f_orders"),
    }


def test_pipelines_share_a_dead_letter_table_that_its_readers_wait_for(project):
    returns = quarantine("good", source_table="main.sales.returns")
    report = write("report", None, "materialized_view", sql=f"SELECT count(*) AS n FROM {DLQ}")
    orders(project).write(
        flowgroup("returns", "returns", load("v"), returns, write("returns", "good"))
        | flowgroup("report", "report", report)
    )
    result = project.compile()
    assert result.diagnostics == []
    expected = {"bronze": set(), "returns": set(), "report": {"bronze", "returns"}}
    assert result.graph.pipelines == expected


def test_a_sandbox_has_its_own_dead_letters(project):
    project.write({".lhp/profile.yaml": "sandbox: {namespace: ann, pipelines: [bronze]}\n"})
    orders(project).run("generate -e dev --sandbox")
    tables = set(re.findall(r'"main\.ops\.(\w+)"', project.read(FILE)))
    assert tables == {"ann_dlq", "ann_dlq_outbox"}


@pytest.mark.parametrize(
    ("actions", "code"),
    [
        ([quarantine("good", quarantine=None)], "VAL-001"),
        ([quarantine("good", quarantine={"dlq_table": DLQ})], "VAL-001"),
        ([quarantine("good", quarantine={"dlq_table": "a..b", "source_table": "t"})], "VAL-110"),
        ([quarantine("good", mode=None)], "VAL-102"),
        ([quarantine("good", readMode="batch")], "VAL-106"),
        ([quarantine("good"), quarantine("other", "good")], "VAL-069"),
    ],
)
def test_faults(project, actions, code):
    assert orders(project, *actions).codes() == [f"LHP-{code}"]


def test_faults_in_the_rules(project):
    assert "LHP-VAL-210" in orders(project, rules="{}").codes()
    assert orders(project, rules="amount > 0: {action: fail}").codes() == ["LHP-VAL-211"]


def test_a_view_has_one_quarantine(project):
    orders(project, quarantine("good"), quarantine("other", source_table="t"))
    assert "quarantine_flow_v' is defined twice" in project.run("validate -e dev", exit=1).output
