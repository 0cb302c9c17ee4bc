import os
import subprocess

import pytest
import yaml

from tests.support import REPOSITORY, Workspace

FORMS = ["", "--sample --no-git"]


@pytest.fixture
def folder(tmp_path):
    return Workspace(tmp_path / "new")


def job_of(project):
    (path,) = (project.root / "resources/lhp").glob("*.dev.job.yml")
    (job,) = yaml.safe_load(path.read_bytes())["targets"]["dev"]["resources"]["jobs"].values()
    return job


@pytest.mark.parametrize("flags", FORMS)
def test_a_new_project_generates_a_bundle_with_a_wired_job(folder, flags):
    folder.run(f"init shop {flags}")
    for env in ("dev", "prod"):
        folder.run(f"validate -e {env} --strict")
    folder.run("generate -e dev")
    job = job_of(folder)
    bronze, silver, gold = (task["task_key"] for task in job["tasks"])
    assert job["name"] == "shop_orchestration"
    assert [task.get("depends_on") for task in job["tasks"]] == [
        None,
        [{"task_key": bronze}],
        [{"task_key": silver}],
    ]
    assert gold.endswith("gold_pipeline")


@pytest.mark.parametrize("flags", FORMS)
def test_the_ignored_code_is_still_deployed(folder, flags):
    folder.run(f"init shop {flags}")
    assert "/generated/" in folder.read(".gitignore").split()
    assert yaml.safe_load(folder.read("databricks.yml"))["sync"]["include"] == ["generated/**"]


@pytest.mark.parametrize("flags", FORMS)
def test_without_a_bundle_only_code_is_generated(folder, flags):
    folder.run(f"init shop --no-bundle {flags}")
    folder.run("generate -e dev --strict")
    tops = {path.partition("/")[0] for path in folder.snapshot()}
    assert "generated" in tops
    assert not tops & {"databricks.yml", "resources"}


def test_the_sample_is_the_example(folder):
    folder.run("init retail --sample --no-git")
    example = Workspace(REPOSITORY / "examples/retail").snapshot()
    example = {p: data for p, data in example.items() if not p.startswith(("gener", "resources"))}
    assert {p: data for p, data in folder.snapshot().items() if p[0] != "."} == example


@pytest.mark.parametrize(
    "name",
    [
        *("My Shop", "NO", "010", "2024-01-01", "null", "café", "a: b # c", 'it\'s "x"'),
        *("{{ 7 * 7 }}", "${var.x}", "%{x}", "../up", r"a\1\g<0>", "[x]", "x" * 64),
    ],
)
def test_any_name_stays_text(folder, name):
    folder.run(["init", name])
    assert yaml.safe_load(folder.read("lhp.yaml"))["name"] == name
    assert isinstance(yaml.safe_load(folder.read("databricks.yml"))["bundle"]["name"], str)
    folder.run("generate -e dev --strict")
    assert len(job_of(folder)["tasks"]) == 3
    assert "${" not in job_of(folder)["name"]


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "x" * 65])
def test_an_unusable_name_writes_nothing(folder, name):
    assert "LHP-CFG-250" in folder.run(["init", name], exit=1).stderr
    assert not os.listdir(folder.root)


@pytest.mark.parametrize("file", ["lhp.yaml", "lhp.yml"])
def test_a_project_is_not_started_twice(folder, file):
    before = folder.write({file: "name: mine\n"}).snapshot()
    assert "LHP-IO-007" in folder.run("init shop", exit=1).stderr
    assert folder.snapshot() == before


def test_existing_files_are_kept_and_named(folder):
    mine = {"README.md": b"# Mine\n", ".gitignore": b"", ".vscode/settings.json": b"{} // mine"}
    output = folder.write(mine).run("init shop").output
    assert mine.items() <= folder.snapshot().items()
    assert all(f"Kept your {path}." in output for path in mine)
    folder.run("validate --strict")


def test_a_bundle_in_the_other_spelling_gets_no_twin(folder):
    folder.write({"databricks.yaml": "bundle: {name: mine}\n"}).run("init shop")
    assert "databricks.yml" not in folder.snapshot()


def test_a_failed_start_can_be_repeated(folder):
    folder.write({"pipelines": "a file where a folder belongs"})
    assert "cannot write pipelines" in folder.run("init shop", exit=1).stderr
    (folder.root / "pipelines").unlink()
    folder.run("init shop")
    folder.run("validate --strict")


@pytest.mark.parametrize(
    ("flags", "started"), [("--sample", True), ("--sample --no-git", False), ("", False)]
)
def test_only_the_sample_starts_a_repository(folder, flags, started):
    folder.run(f"init shop {flags}")
    assert (folder.root / ".git/HEAD").exists() == started


def test_no_repository_is_started_inside_another(folder):
    subprocess.run(["git", "init", "--quiet"], cwd=folder.root.parent, check=True)
    folder.run("init shop --sample")
    assert not (folder.root / ".git").exists()
