"""Test reporting: what the generated hook hands to the user's function."""

import datetime
import sys
from types import SimpleNamespace

import pytest

from tests.core.contract import assert_formatted
from tests.quality.hook_support import flow_event, load_hook, update_event
from tests.support import flowgroup

FOLDER = "generated/dev/checks"
SETTINGS = {"module_path": "providers/audit.py", "function_name": "send", "config_file": "c.yaml"}
PROVIDER = """
    calls = []

    def send(results, config, context, spark):
        calls.append((results, config, context, spark))
        return {"published": len(results), "failed": config.get("lose", 0)}
"""


@pytest.fixture
def project(project):
    common = {"type": "test", "source": "main.sales.orders", "on_violation": "warn"}
    unique = common | {"test_type": "uniqueness", "columns": ["id"]}
    rules = [{"name": name, "expression": f"{name} > 0"} for name in ("price", "weight")]
    custom = common | {"test_type": "custom_expectations", "expectations": rules}
    tests = flowgroup(
        "checks",
        "orders",
        unique | {"name": "Unique", "test_id": 'T "1"'},
        unique | {"name": "unreported"},
        custom | {"name": "values", "target": "good_values", "test_id": "T2"},
    )
    return project.write(
        tests
        | {
            "lhp.yaml": {"name": "shop", "test_reporting": SETTINGS},
            "substitutions/dev.yaml": "dev: {catalog: main}\n",
            "providers/audit.py": PROVIDER,
            "c.yaml": "{table: '${catalog}.ops.log', key: '${secret:s/k}', n: 3, day: 2024-01-02}",
        }
    )


@pytest.fixture
def play(project, monkeypatch):
    """Gives events to the hook, and returns the calls that the provider got."""

    def play(*events):
        project.run("generate -e dev --include-tests")
        assert_formatted(project.read(f"{FOLDER}/_test_reporting_hook.py"))
        monkeypatch.syspath_prepend(project.root / FOLDER)
        session = SimpleNamespace(builder=SimpleNamespace(getOrCreate=lambda: "spark"))
        hook, _ = load_hook(
            project.root / FOLDER / "_test_reporting_hook.py",
            monkeypatch,
            {"pyspark.sql": SimpleNamespace(SparkSession=session)},
            dbutils=SimpleNamespace(secrets=SimpleNamespace(get=lambda scope, key: scope + key)),
        )
        del sys.modules["test_reporting_providers"]
        provider = sys.modules.pop("test_reporting_providers.audit")
        for event in events:
            hook(event)
        return provider.calls

    return play


def outcomes(calls):
    ((results, *_),) = calls
    keys = ("test_id", "expectation_name", "status", "passed_records", "failed_records")
    return [tuple(result[key] for key in keys) for result in results]


def test_results_are_summed_and_published_once(play):
    calls = play(
        update_event("RUNNING"),
        flow_event("main.sales.good_values", "STARTING"),
        flow_event("main.sales.good_values", "RUNNING", price=(5, 1), weight=(6, 0)),
        flow_event("main.sales.good_values", "RUNNING", price=(4, 0), weight=(4, 0)),
        flow_event("main.sales.good_values", "COMPLETED"),
        flow_event("tmp_test_unreported", "COMPLETED", no_duplicates=(0, 3)),
        update_event("STOPPING"),
        update_event("COMPLETED"),
    )
    assert outcomes(calls) == [("T2", "price", "FAIL", 9, 1), ("T2", "weight", "PASS", 10, 0)]
    results, config, context, spark = calls[0]
    assert results[0]["flow_name"] == "good_values"
    assert datetime.datetime.fromisoformat(results[0]["collected_at"]).tzinfo
    assert config == {
        "table": "main.ops.log",
        "key": "sk",
        "n": 3,
        "day": datetime.date(2024, 1, 2),
    }
    assert context == {
        "pipeline_id": "p-1",
        "update_id": "u-1",
        "pipeline_name": "checks",
        "terminal_state": "STOPPING",
    }
    assert spark == "spark"


@pytest.mark.parametrize(
    ("statuses", "outcome"),
    [(["COMPLETED"], "PASS"), (["FAILED"], "FAIL"), (["FAILED", "RUNNING", "COMPLETED"], "PASS")],
)
def test_a_flow_without_counts_has_a_result(play, statuses, outcome):
    events = [flow_event("main.sales.tmp_test_unique", status) for status in statuses]
    calls = play(*events, update_event("COMPLETED"))
    assert outcomes(calls) == [('T "1"', "no_duplicates", outcome, 0, 0)]


def test_a_test_that_did_not_run_has_no_result(play):
    assert play(flow_event("good_values", "SKIPPED"), update_event("FAILED")) == []


def test_results_that_the_provider_loses_reach_the_event_log(project, play):
    project.write({"c.yaml": "lose: 2"})
    with pytest.raises(RuntimeError, match="2 test results"):
        play(flow_event("good_values", "COMPLETED"), update_event("COMPLETED"))


def test_the_files_come_and_go_with_the_tests(project):
    project.run("generate -e dev --include-tests")
    assert {name for name in project.snapshot() if name.startswith("generated/")} == {
        f"{FOLDER}/orders.py",
        f"{FOLDER}/_test_reporting_hook.py",
        f"{FOLDER}/test_reporting_providers/__init__.py",
        f"{FOLDER}/test_reporting_providers/audit.py",
    }
    project.run("generate -e dev")
    assert not [name for name in project.snapshot() if name.startswith("generated/")]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"module_path": "none.py"}, "CFG-032"),
        ({"config_file": "none.yaml"}, "CFG-032"),
        ({"function_name": "sent"}, "VAL-114"),
        ({"module_path": "c.yaml"}, "VAL-115"),
        ({"config_file": "list.yaml"}, "VAL-008"),
    ],
)
def test_faults(project, settings, code):
    config = {"name": "shop", "test_reporting": SETTINGS | settings}
    project.write({"lhp.yaml": config, "list.yaml": "[a]"})
    assert project.codes(include_tests=True) == [f"LHP-{code}"]
