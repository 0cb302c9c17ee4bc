import pytest

from tests.core.contract import check_python, resources
from tests.support import flowgroup, load, write


def profile(*pipelines):
    return {".lhp/profile.yaml": {"sandbox": {"namespace": "me", "pipelines": list(pipelines)}}}


def sink(kind, **target):
    settings = {"type": "sink", "sink_type": kind, "sink_name": "out"} | target
    return {"name": "out", "type": "write", "source": "v", "write_target": settings}


def test_writes_are_renamed_and_other_reads_stay_shared(every_kind):
    result = every_kind.write(profile("refine", "se*")).compile(sandbox=True)
    assert result.ok
    assert result.pipelines.keys() == {"refine", "serve"}
    assert all(table.rpartition(".")[2].startswith("me_") for table in result.graph.tables)
    reads = {read.name for action in result.graph.actions for read in action.reads}
    assert {name for name in reads if "." in name} == {
        *("dev.raw.orders", "dev.raw.customers", "dev.raw.events"),
        "dev.core.me_orders",
    }
    (query, _, _) = check_python(result.plan.files["generated/dev/serve/totals.py"]).spark_calls(
        "sql"
    )
    assert query == ("SELECT *\nFROM dev.core.me_orders\nWHERE key = '<dev_db/key>'",)
    assert "INSERT INTO dev.out.me_merged" in result.plan.files["generated/dev/serve/exports.py"]


def test_users_modules_and_event_logs_follow(every_kind):
    every_kind.write(profile("ingest", "refine")).run("generate -e dev --sandbox")
    assert '"dev.raw.me_customers"' in every_kind.read(
        "generated/dev/refine/custom_python_functions/steps.py"
    )
    bundle = resources(every_kind.root)
    assert bundle["ingest_pipeline"]["event_log"]["name"] == "me_log_ingest"
    assert len(bundle["every_kind_orchestration"]["tasks"]) == 2


def test_the_cache_keeps_sandboxes_apart(every_kind):
    shared = every_kind.compile(cache=True).plan.files
    first = every_kind.write(profile("ingest")).compile(cache=True, sandbox=True).plan.files
    every_kind.write({".lhp/profile.yaml": "sandbox: {namespace: you, pipelines: [ingest]}"})
    assert "you_orders" in str(every_kind.compile(cache=True, sandbox=True).plan.files)
    assert "me_orders" in str(first)
    assert every_kind.compile(cache=True).plan.files == shared


@pytest.mark.parametrize(
    "action",
    [
        write("t", "v", path="/shared/t"),
        sink("delta", options={"path": "/shared/t"}),
        sink("foreachbatch", batch_handler="df.write.saveAsTable(name())") | {"depends_on": []},
        sink(
            "foreachbatch", batch_handler="df.write.saveAsTable('.'.join(['a', 'b', 'C']).lower())"
        ),
    ],
)
def test_a_sandbox_never_writes_to_a_shared_table(project, action):
    project.write(profile("p") | flowgroup("p", "g", load("v"), action))
    assert project.codes() == []
    result = project.compile(sandbox=True)
    refused = "LHP-VAL-130" in [diagnostic.code for diagnostic in result.diagnostics]
    assert refused or list(result.graph.tables) == ["a.b.me_c"]


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({}, "LHP-IO-025"),
        (profile("q"), "LHP-VAL-064"),
        (profile("p") | {"lhp.yaml": "sandbox: {allowed_envs: [test]}"}, "LHP-CFG-065"),
        (profile("p") | {"lhp.yaml": "sandbox: {table_pattern: '{table}'}"}, "lhp.yaml:1:11"),
    ],
)
def test_a_sandbox_that_is_not_set_up_is_refused(project, files, says):
    project.write(files | flowgroup("p", "g", load("v"), write("t", "v")))
    assert says in project.run("generate -e dev --sandbox", exit=1).output
