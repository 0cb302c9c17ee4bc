"""The jobs that teams keep in resources/."""

import pytest

from lhp.checks import own_jobs
from tests.support import BUNDLE, flowgroup, load, write


def stage(name, source):
    return flowgroup(name, name, load("v", source), write(name, "v"))


@pytest.fixture
def shop(project):
    stages = stage("bronze", "raw.sales.orders") | stage("silver", "main.sales.bronze")
    return project.write(BUNDLE | stages | stage("gold", "main.sales.silver"))


def task(pipeline, *after, key=None):
    runs = {"pipeline_id": f"${{resources.pipelines.{pipeline}_pipeline.id}}"}
    depends_on = [{"task_key": parent} for parent in after]
    return {"task_key": key or pipeline, "depends_on": depends_on, "pipeline_task": runs}


def job_task(job, *after):
    runs = {"job_id": f"${{resources.jobs.{job}.id}}"}
    return {"task_key": job, "depends_on": [{"task_key": a} for a in after], "run_job_task": runs}


def jobs(**tasks):
    return {"resources": {"jobs": {key: {"tasks": own} for key, own in tasks.items()}}}


def found(shop, document=None):
    result = shop.write({"resources/ours.yml": document} if document else {}).compile()
    return list(own_jobs.check(result.project, "dev", result.graph, result.pipeline_names))


def verdicts(shop, document=None):
    return [(d.code, d.severity) for d in found(shop, document)]


NOTEBOOK = {"task_key": "audit", "depends_on": [{"task_key": "bronze"}], "notebook_task": {}}


@pytest.mark.parametrize(
    "tasks",
    [
        [task("gold", "silver"), task("silver", "bronze"), task("bronze")],
        [task("bronze"), NOTEBOOK, task("silver", "audit")],
        [task("bronze"), task("gold", "bronze")],
        [task("silver")],
        [task("silver"), task("bronze", "silver"), task("silver", "bronze", key="again")],
    ],
)
def test_a_right_order_passes(shop, tasks):
    assert found(shop, jobs(nightly=tasks)) == []


def test_a_reversed_edge_is_an_error(shop):
    (problem,) = found(shop, jobs(nightly=[task("silver"), task("bronze", "silver")]))
    assert (problem.code, problem.severity) == ("LHP-DEP-300", "error")
    assert "'silver' before 'bronze'" in problem.message
    assert problem.origin.path == ("resources", "jobs", "nightly", "tasks", 0)


def test_validate_reports_it_with_its_line(shop):
    shop.write({"resources/ours.yml": jobs(nightly=[task("silver"), task("bronze", "silver")])})
    output = shop.run("validate -e dev", exit=1).output
    assert "LHP-DEP-300" in output
    assert "resources/ours.yml:5" in output


def test_an_edge_counts_through_a_pipeline_that_the_job_leaves_out(shop):
    (problem,) = found(shop, jobs(nightly=[task("bronze"), task("gold")]))
    assert (problem.code, problem.severity) == ("LHP-DEP-301", "warning")
    assert "through 'silver'" in problem.message
    assert "Add 'bronze' to the `depends_on` of the task 'gold'" in problem.hint


def test_jobs_that_run_jobs(shop):
    parts = {"early": [task("bronze"), task("silver", "bronze")], "late": [task("gold")]}
    assert found(shop, jobs(**parts, main=[job_task("early"), job_task("late", "early")])) == []
    (problem,) = found(shop, jobs(**parts, main=[job_task("early", "late"), job_task("late")]))
    assert "'main' runs the pipeline 'gold' before 'silver'" in problem.message


def test_a_target_adds_to_a_task(shop):
    wait = {"task_key": "silver", "depends_on": [{"task_key": "bronze"}]}
    job = jobs(nightly=[task("bronze"), task("silver")])
    assert found(shop, job | {"targets": {"dev": jobs(nightly=[wait])}}) == []
    assert len(found(shop, job | {"targets": {"prod": jobs(nightly=[wait])}})) == 1


def test_a_pipeline_that_is_gone(shop):
    (problem,) = found(shop, jobs(nightly=[task("silvr")]))
    assert (problem.code, problem.severity) == ("LHP-DEP-302", "error")
    assert problem.hint == "Did you mean 'silver_pipeline'?"


@pytest.mark.parametrize("file", ["resources/other.yml", "ingest/other.yml"])
def test_a_pipeline_that_the_bundle_defines_by_hand(shop, file):
    bundle = {"bundle": {"name": "shop"}, "include": ["resources/*.yml", "ingest/*.yml"]}
    shop.write({"databricks.yml": bundle, file: {"resources": {"pipelines": {"crm_pipeline": {}}}}})
    assert found(shop, jobs(nightly=[task("crm")])) == []


def test_a_bundle_with_python_resources_may_have_the_pipeline(shop):
    shop.write({"databricks.yml": {"python": {"resources": ["resources:load"]}}})
    assert verdicts(shop, jobs(nightly=[task("crm")])) == [("LHP-DEP-302", "warning")]


def test_a_job_that_dag_wrote_does_not_block_generate(shop):
    shop.run("dag --format job --bundle-output")
    (shop.root / "pipelines/gold/gold.yaml").unlink()
    shop.write(stage("bronze", "main.sales.silver") | stage("silver", "raw.sales.orders"))
    assert verdicts(shop) == [("LHP-DEP-302", "warning"), ("LHP-DEP-300", "warning")]
    shop.run("generate -e dev")


@pytest.mark.parametrize(
    "document",
    [
        "resources: [",
        jobs(a=None),
        jobs(a=[None, 3, task("gold", "nobody")]),
        jobs(a=[job_task("a")]),
    ],
)
def test_a_malformed_job_is_left_to_the_bundle(shop, document):
    assert found(shop, document) == []
