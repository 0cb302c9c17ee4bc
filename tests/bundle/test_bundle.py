"""The bundle's resources, as Databricks' own classes read them."""

import re
from functools import reduce

import pytest
import yaml
from databricks.bundles.jobs import Job
from databricks.bundles.pipelines import Pipeline

from lhp.emit import jobs
from tests.core.contract import resources
from tests.support import BUNDLE, flowgroup, write

CONFIG = "config/pipeline_config.yaml"
DEFAULTS = "project_defaults: {catalog: main, schema: sales}\n"
EVENT_LOG = "name: shop\nevent_log: {catalog: ops, schema: logs, name_suffix: _log}\n"
EVERY_PIPELINE_KEY = """
    project_defaults:
      catalog: main
      schema: sales
      tags: {team: data, version: 1.10}
      configuration: {pipelines.retries: 010}
    ---
    pipeline: a
    serverless: false
    edition: pro
    channel: preview
    continuous: true
    photon: true
    development: false
    configuration: {spark.sql.ansi.enabled: false}
    clusters:
      - label: default
        policy_id: "0123"
        autoscale: {min_workers: 1, max_workers: 4, mode: ENHANCED}
        spark_conf: {spark.speculation: true}
        init_scripts: [{volumes: {destination: /Volumes/a/b/c/init.sh}}]
      - {label: maintenance, num_workers: 2, enable_local_disk_encryption: true}
    notifications: [{email_recipients: [data@example.com], alerts: [on-update-failure]}]
    permissions: [{group_name: data, level: can_run}]
    run_as: {service_principal_name: robot}
    environment: {dependencies: [msal==1.31.0]}
    event_log: {name: a_events, catalog: ops, schema: logs}
    libraries: [{glob: {include: ../../extra/**}}]
    lifecycle: {prevent_destroy: true}
    budget_policy_id: small
"""
EVERY_JOB_KEY = """
    project_defaults:
      max_concurrent_runs: 2
      timeout_seconds: 7200
      performance_target: PERFORMANCE_OPTIMIZED
      queue: {enabled: false}
      tags: {team: data}
      schedule: {quartz_cron_expression: 0 0 2 * * ?, timezone_id: UTC, pause_status: PAUSED}
      email_notifications: {on_failure: [data@example.com]}
      webhook_notifications: {on_failure: [{id: hook}]}
      notification_settings: {no_alert_for_skipped_runs: true}
      health: {rules: [{metric: RUN_DURATION_SECONDS, op: GREATER_THAN, value: 600}]}
      permissions: [{group_name: data, level: CAN_MANAGE_RUN}]
      parameters: [{name: day, default: 010}]
"""


def chain(names, **jobs_by_name):
    """Pipelines, each of which reads the table of the one before."""
    files, before = {}, "outside"
    for name in names:
        view = write(name, None, "materialized_view", sql=f"SELECT * FROM main.sales.{before}")
        job = {"job_name": jobs_by_name[name]} if jobs_by_name else {}
        files |= flowgroup(name, "flow", view, **job)
        before = name
    return files


def deployable(project, target="dev"):
    """The target's resources, once each has loaded and each reference has resolved."""
    found = resources(project.root, target)
    kinds = {key: "jobs" if "tasks" in body else "pipelines" for key, body in found.items()}
    for key, body in found.items():
        (Job if kinds[key] == "jobs" else Pipeline).from_dict(body)
        for kind, other in re.findall(r"\$\{resources\.(\w+)\.(.+?)\.id\}", str(body)):
            assert kinds[other] == kind
        tasks = [task["task_key"] for task in body.get("tasks", ())]
        parents = [p["task_key"] for t in body.get("tasks", ()) for p in t.get("depends_on", ())]
        assert len(set(tasks)) == len(tasks) and set(parents) <= set(tasks)
    # The CLI refuses a key that two files define in one scope.
    documents = [yaml.safe_load(f.read_bytes()) for f in project.root.glob("resources/**/*.yml")]
    for scope in ((), ("targets", target)):
        blocks = [reduce(lambda d, k: d.get(k, {}), (*scope, "resources"), d) for d in documents]
        keys = [key for block in blocks for of_kind in block.values() for key in of_kind]
        assert len(keys) == len(set(keys))
    return found


def test_every_pipeline_setting_reaches_the_bundle_with_its_type(project):
    project.write(BUNDLE | chain("a") | {CONFIG: EVERY_PIPELINE_KEY}).run(
        "generate -e dev --strict"
    )
    code = "${workspace.file_path}/generated/${bundle.target}"
    assert deployable(project)["a_pipeline"] == {
        "name": "a_pipeline",
        "catalog": "main",
        "schema": "sales",
        "serverless": False,
        "edition": "PRO",
        "channel": "PREVIEW",
        "continuous": True,
        "photon": True,
        "development": False,
        "root_path": f"{code}/a",
        "libraries": [{"glob": {"include": path}} for path in (f"{code}/a/**", "../../extra/**")],
        "tags": {"team": "data", "version": "1.10"},
        "configuration": {
            "bundle.sourcePath": code,
            "pipelines.retries": "010",
            "spark.sql.ansi.enabled": "false",
        },
        "clusters": [
            {
                "label": "default",
                "policy_id": "0123",
                "autoscale": {"min_workers": 1, "max_workers": 4, "mode": "ENHANCED"},
                "spark_conf": {"spark.speculation": "true"},
                "init_scripts": [{"volumes": {"destination": "/Volumes/a/b/c/init.sh"}}],
            },
            {"label": "maintenance", "num_workers": 2, "enable_local_disk_encryption": True},
        ],
        "notifications": [
            {"email_recipients": ["data@example.com"], "alerts": ["on-update-failure"]}
        ],
        "permissions": [{"group_name": "data", "level": "CAN_RUN"}],
        "run_as": {"service_principal_name": "robot"},
        "environment": {"dependencies": ["msal==1.31.0"]},
        "event_log": {"name": "a_events", "catalog": "ops", "schema": "logs"},
        "lifecycle": {"prevent_destroy": True},
        "budget_policy_id": "small",
    }


def test_one_job_loads_with_every_setting(project):
    project.write(BUNDLE | chain("ab") | {"config/job_config.yaml": EVERY_JOB_KEY})
    project.run("generate -e dev --strict")
    job = deployable(project)["shop_orchestration"]
    assert job["queue"] == {"enabled": False}
    assert job["health"]["rules"][0]["value"] == 600
    assert job["parameters"] == [{"name": "day", "default": "010"}]


def test_several_jobs_and_their_parent_load(project):
    project.write(BUNDLE | chain("abc", a="early", b="early", c="late"))
    project.write({"config/job_config.yaml": EVERY_JOB_KEY}).run("generate -e dev --strict")
    assert {"early", "late", "shop_master"} <= deployable(project).keys()


def test_the_parts_of_a_long_job_load(project, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_TASKS", 2)
    project.write(BUNDLE | chain("abcde")).run("generate -e dev")
    assert len(deployable(project)["shop_orchestration"]["tasks"]) == 3


def test_the_jobs_of_dag_load(project):
    project.write(BUNDLE | chain("ab")).run("generate -e dev")
    project.run("dag --format job --bundle-output")
    assert "shop_orchestration" in deployable(project)


def test_every_kind_of_action_gives_resources_that_load(every_kind):
    every_kind.run("generate -e dev --no-job")
    assert any("libraries" in body for body in deployable(every_kind).values())


def test_the_loader_would_notice_a_wrong_key(project):
    project.write(BUNDLE | chain("a") | {CONFIG: DEFAULTS + "---\npipeline: a\nbogus: 1\n"})
    project.run("generate -e dev")
    with pytest.raises(ValueError, match="bogus"):
        deployable(project)


def test_a_target_is_whole_and_others_leave_it_alone(project):
    tokens = {f"substitutions/{env}.yaml": {env: {"catalog": env}} for env in ("dev", "prod")}
    config = {CONFIG: "project_defaults: {catalog: '${catalog}', schema: sales}"}
    project.write(BUNDLE | chain("a") | tokens | config).run("generate -e dev")
    before = deployable(project)
    assert resources(project.root, "prod") == {"a_pipeline": {"name": "a_pipeline"}}
    project.run("generate -e prod")
    assert deployable(project) == before
    assert deployable(project, "prod")["a_pipeline"]["catalog"] == "prod"


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("true", {"name": "a_log", "catalog": "ops", "schema": "logs"}),
        ("false", None),
        ("{name: mine}", {"name": "mine"}),
    ],
)
def test_a_pipelines_event_log_replaces_the_projects(project, own, expected):
    config = {"lhp.yaml": EVENT_LOG, CONFIG: f"{DEFAULTS}---\npipeline: a\nevent_log: {own}\n"}
    project.write(BUNDLE | chain("a") | config).run("generate -e dev --strict")
    assert deployable(project)["a_pipeline"].get("event_log") == expected


def test_a_sandbox_logs_to_tables_of_its_own(project):
    files = {
        "lhp.yaml": EVENT_LOG,
        CONFIG: DEFAULTS + "---\npipeline: b\nevent_log: {name: mine}\n---\npipeline: c\n",
        ".lhp/profile.yaml": "sandbox: {namespace: me, pipelines: [a, b]}",
    }
    project.write(BUNDLE | chain("a") | chain("b") | chain("c") | files)
    project.run("generate -e dev --sandbox --strict")
    logs = [body["event_log"]["name"] for body in deployable(project).values() if "schema" in body]
    assert sorted(logs) == ["me_a_log", "me_mine"]


@pytest.mark.parametrize(
    ("setting", "code", "words"),
    [
        ("target: old", "LHP-CFG-131", "both 'target' and 'schema'"),
        ("storage: /mnt", "LHP-CFG-131", "both 'storage' and 'catalog'"),
        ("libraries: [{notebook: {path: n}}]", "LHP-CFG-131", "'notebook' library"),
        ("event_log: {name: same}", "LHP-CFG-131", "both log to main.sales.same"),
        ("event_log: {name: a}", "LHP-CFG-131", "which an action writes"),
        ("event_log: {name: x y}", "LHP-CFG-131", "names no table"),
        ("event_log: {schema: logs}", "LHP-VAL-001", "'name' is missing"),
    ],
)
def test_what_databricks_would_refuse_is_reported(project, setting, code, words):
    project.write(BUNDLE | chain("ab") | {CONFIG: f"{DEFAULTS}---\npipeline: [a, b]\n{setting}\n"})
    output = project.run("validate --strict", exit=1).output
    assert code in output and words in output and f"{CONFIG}:4" in output
