import pytest

from tests.core.contract import resources
from tests.support import BUNDLE, flowgroup, write

OWN_JOB = """
    resources:
      jobs:
        mine:
          tasks:
            - {task_key: a, pipeline_task: {pipeline_id: "${resources.pipelines.a_pipeline.id}"}}
"""


def reading(pipeline, *tables, name=None, **settings):
    sql = "SELECT 1" + "".join(f" UNION SELECT 1 FROM {table}" for table in tables)
    action = write(name or pipeline, None, "materialized_view", sql=sql)
    return flowgroup(pipeline, name or pipeline, action, **settings)


def jobs(project):
    return {key: body for key, body in resources(project.root).items() if "tasks" in body}


def edges(job):
    return {(p["task_key"], t["task_key"]) for t in job["tasks"] for p in t.get("depends_on", ())}


def test_short_names_follow_the_pipelines_defaults(project):
    project.write(BUNDLE | reading("a") | reading("b", "sales.a") | reading("c", "B"))
    project.run("generate -e dev")
    found = edges(jobs(project)["shop_orchestration"])
    assert found == {("a_pipeline", "b_pipeline"), ("b_pipeline", "c_pipeline")}


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({}, "--no-job"),
        ({"lhp.yaml": "name: shop\njob: false"}, ""),
        ({"resources/mine.yml": OWN_JOB}, ""),
    ],
)
def test_generate_gives_way(project, files, flags):
    project.write(BUNDLE | reading("a")).run("generate -e dev")
    project.write(files).run(f"generate -e dev {flags}")
    assert "shop_orchestration" not in jobs(project)


def test_a_job_has_one_home(project):
    project.write(BUNDLE | reading("a")).run("generate -e dev")
    project.run("dag -b --format job")
    project.run("generate -e dev")
    assert [n for n in project.snapshot() if "job" in n] == ["resources/shop_orchestration.job.yml"]


def test_a_doubt_stops_the_job_until_it_is_answered(project):
    files = reading("a", "IDENTIFIER(:name)")
    project.write(BUNDLE | files)
    assert "depends_on" in project.run("generate -e dev", exit=1).output
    project.run("validate", exit=1)
    assert "warning" in project.run("generate -e dev --no-job").output
    next(iter(files.values()))["actions"][0]["depends_on"] = []
    project.write(files).run("generate -e dev --strict")


def test_a_job_for_all_environments_has_the_edges_of_each(project):
    project.write(
        reading("a") | reading("b") | reading("c", "${source}") | reading("d", "${clause}")
    )
    project.write(
        {"substitutions/dev.yaml": {"dev": {"source": "main.sales.a", "clause": "x.y.z"}}}
    )
    clause = "x.y.z JOIN main.sales.c"
    project.write(
        {"substitutions/prod.yaml": {"prod": {"source": "main.sales.b", "clause": clause}}}
    )
    project.run("dag --format job")
    found = {(parent[0], child[0]) for parent, child in edges(jobs(project)["shop_orchestration"])}
    assert found == {("a", "c"), ("b", "c"), ("c", "d")}


def test_tokens_in_a_pipelines_defaults_give_edges(project):
    writes = write("orders", None, "materialized_view", sql="SELECT 1", schema="${sales}")
    project.write(flowgroup("a", "a", writes) | reading("b", "orders")).write(
        {
            "substitutions/dev.yaml": {"dev": {"sales": "s", "Own": "s"}},
            "config/pipeline_config.yaml": "project_defaults: {catalog: main, schema: '${Own}'}",
        }
    )
    project.run("dag --format job")
    assert edges(jobs(project)["shop_orchestration"]) == {("a_pipeline", "b_pipeline")}


def test_a_test_gives_the_job_no_edge_in_any_environment(project):
    ((path, group),) = reading("b", "${clause}").items()
    test = {"name": "t", "type": "test", "test_type": "uniqueness", "source": "main.sales.a"}
    group["actions"].append(test | {"columns": ["id"]})
    project.write(reading("a") | {path: group})
    for env, clause in (("dev", "x.y.z"), ("prod", "x.y.z JOIN x.y.w")):
        project.write({f"substitutions/{env}.yaml": {env: {"clause": clause}}})
    project.run("dag --format job")
    assert not edges(jobs(project)["shop_orchestration"])
    project.run("dag --format job --include-tests")
    assert edges(jobs(project)["shop_orchestration"]) == {("a_pipeline", "b_pipeline")}


def test_a_long_job_is_split_in_order(project):
    chain = [reading(f"p{n}", *[f"main.sales.p{n - 1}"][:n]) for n in range(2100)]
    documents = [document for file in chain for document in file.values()]
    project.write({"pipelines/all.yaml": {"flowgroups": documents}}).run("dag --format job")
    found = jobs(project)
    parts = [f"shop_orchestration_part_{n}" for n in (1, 2, 3)]
    in_order = [task["task_key"] for part in parts for task in found[part]["tasks"]]
    assert in_order == [f"p{n}_pipeline" for n in range(2100)]
    assert [len(edges(found[part])) for part in parts] == [999, 999, 99]
    tasks = [f"{part}_task" for part in parts]
    assert edges(found["shop_orchestration"]) == {(tasks[0], tasks[1]), (tasks[1], tasks[2])}


def test_several_jobs_get_a_parent(project):
    project.write(BUNDLE | reading("a", job_name="early") | reading("b", "a", job_name="late"))
    project.run("generate -e dev")
    assert edges(jobs(project)["shop_master"]) == {("early_task", "late_task")}
    project.write({"config/job_config.yaml": "project_defaults: {generate_master_job: false}"})
    project.run("generate -e dev")
    assert jobs(project).keys() == {"early", "late"}


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (reading("a", job_name="x") | reading("b"), "LHP-VAL-002"),
        (reading("a", job_name="x") | reading("a", name="a2", job_name="y"), "LHP-CFG-137"),
        (
            reading("a", job_name="x")
            | reading("b", "a", job_name="y")
            | reading("c", "b", job_name="x"),
            "LHP-CFG-138",
        ),
        (reading("1st"), "LHP-CFG-132"),
    ],
)
def test_a_job_that_cannot_be_right_is_refused(project, files, code):
    assert project.write(BUNDLE | files).codes() == [code]
