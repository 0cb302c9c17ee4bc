import subprocess
import sys
import zipfile
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path

import pytest
import yaml

from lhp import __version__
from tests.bundle.test_bundle import CONFIG, DEFAULTS, chain, deployable
from tests.core.contract import assert_formatted
from tests.support import BUNDLE, Workspace, flowgroup, load, write

VOLUME = "name: shop\nwheel: {artifact_volume: '/Volumes/${workspace_env}/ops/wheels'}\n"
WIRING = "resources/lhp/_wheels.dev.bundle.yml"
CLEAN = {
    "name": "clean",
    "type": "transform",
    "transform_type": "python",
    "source": "v_raw",
    "readMode": "stream",
    "target": "v_clean",
    "module_path": "functions/tidy.py",
    "function_name": "tidy",
}
STAND_INS = """
import runpy, sys
from unittest.mock import MagicMock

pyspark = sys.modules["pyspark"] = MagicMock()
pyspark.pipelines.temporary_view = lambda **settings: lambda function: function()
for evaluation in range(2):
    runpy.run_path(sys.argv[1], {"spark": MagicMock(), "dbutils": MagicMock()})
print(*(call.kwargs["name"] for call in pyspark.pipelines.create_streaming_table.call_args_list))
"""


def as_wheels(*pipelines, more=""):
    return {CONFIG: f"{DEFAULTS}---\npipeline: {list(pipelines)}\npackaging: wheel\n{more}"}


def shop(project, pipeline="a"):
    files = flowgroup(pipeline, "orders", load("v_raw"), CLEAN, write("orders", "v_clean"))
    files |= flowgroup(pipeline, "1.b, c", load("v_other"), write("other", "v_other"))
    files["functions/tidy.py"] = "def tidy(df, spark, parameters):\n    print('tidied')\n"
    return project.write(BUNDLE | chain("b") | files | {"lhp.yaml": VOLUME} | as_wheels(pipeline))


def wheel_of(project, pipeline="a", env="dev"):
    [path] = (project.root / f"generated/{env}/_wheels/{pipeline}/dist").iterdir()
    return path


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_wheel_holds_what_source_mode_writes(project):
    shop(project).write({CONFIG: DEFAULTS}).run("generate -e dev")
    source = project.snapshot()
    project.write(as_wheels("a")).run("generate -e dev --strict")
    inside = members(wheel_of(project))
    assert inside["a/orders.py"] == source["generated/dev/a/orders.py"]
    module = "custom_python_functions/tidy.py"
    assert inside[module] == source[f"generated/dev/a/{module}"]
    [runner] = (project.root / "generated/dev/a").iterdir()
    assert runner.name == "a_runner.py"
    assert_formatted(runner.read_text())
    project.write({CONFIG: DEFAULTS}).run("generate -e dev")
    assert project.snapshot() == source


def test_the_bundle_uploads_the_wheel_after_the_users_dependencies(project):
    shop(project).write(as_wheels("a", more="environment: {dependencies: [msal]}"))
    project.run("generate -e dev")
    found = deployable(project)
    own, wheel = found["a_pipeline"]["environment"]["dependencies"]
    assert own == "msal" and (project.root / "resources/lhp" / wheel).samefile(wheel_of(project))
    assert "packaging" not in found["a_pipeline"] and "environment" not in found["b_pipeline"]
    assert yaml.safe_load(project.read(WIRING))["targets"]["dev"] == {
        "workspace": {"artifact_path": "/Volumes/dev/ops/wheels"},
        "sync": {"exclude": ["../../generated/dev/_wheels/**"]},
    }


def test_name_and_bytes_follow_from_the_code(project, tmp_path):
    other = shop(Workspace(tmp_path / "elsewhere"))
    shop(project).run("generate -e dev")
    other.run("generate -e dev --no-cache")
    first = wheel_of(project)
    assert (first.name, first.read_bytes()) == (wheel_of(other).name, wheel_of(other).read_bytes())
    assert first.match(f"lhp_a_dev_{'?' * 12}-{__version__}-py3-none-any.whl")
    with zipfile.ZipFile(first) as archive:
        assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    project.write({"functions/tidy.py": "def tidy(df, spark, parameters):\n    return df\n"})
    project.run("generate -e dev")
    assert wheel_of(project).name != first.name


def test_the_record_lists_every_member(project):
    shop(project).run("generate -e dev")
    inside = members(wheel_of(project))
    record = inside.pop(next(name for name in inside if name.endswith("/RECORD"))).decode()
    assert len(record.splitlines()) == len(inside) + 1
    for content in inside.values():
        digest = urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
        assert f",sha256={digest},{len(content)}\n" in record


@pytest.mark.parametrize(
    ("pipeline", "runner"), [("9 Café-x", "p_9_caf__x_runner.py"), ("json", "json_runner.py")]
)
def test_pip_installs_it_and_the_runner_declares_every_table(project, tmp_path, pipeline, runner):
    shop(project, pipeline).run("generate -e dev --no-job")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python = tmp_path / "venv" / Path(sys.executable).parent.name / "python"
    start = [python, "-I", "-c", STAND_INS, project.root / "generated/dev" / pipeline / runner]
    assert "is not installed" in subprocess.run(start, capture_output=True, text=True).stderr
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-index"]
    subprocess.run([*pip, wheel_of(project, pipeline)], check=True, capture_output=True)
    printed = subprocess.run(start, capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["tidied"] * 2 + ["main.sales.other", "main.sales.orders"] * 2


def test_one_pipeline_or_environment_leaves_the_others_alone(project):
    shop(project).write(as_wheels("a", "b")).run("generate -e dev")
    project.run("generate -e prod")
    before = project.snapshot()
    project.write({CONFIG: DEFAULTS}).run("generate -e dev -p b")
    gone = before.keys() - project.snapshot()
    assert len(gone) == 2 and all("/dev/" in path and "/b/" in path for path in gone)
    project.run("generate -e dev")
    assert WIRING not in project.snapshot()
    prod = {path: content for path, content in before.items() if "prod" in path}
    assert len(prod) > 5 and prod.items() <= project.snapshot().items()


def test_the_peers_wheels_are_swept_and_a_persons_files_stay(project):
    peers = {
        "resources/lhp/_wheels.bundle.yml": "# Generated by LakehousePlumber - Wheel\nsync: {}\n",
        "generated/dev/_wheels/a/dist/lhp_a_dev_9b1ed495cd12-0.9.3-py3-none-any.whl": b"PK",
    }
    own = {
        "resources/lhp/_wheels.mine.bundle.yml": "sync: {}\n",
        "generated/dev/_wheels/a/dist/mine-1-py3-none-any.whl": b"PK",
    }
    shop(project).write(peers | own).run("generate -e dev")
    assert project.snapshot().keys() & (peers | own) == own.keys()


@pytest.mark.parametrize(
    ("settings", "place"),
    [("", f"{CONFIG}:4"), ("wheel: {artifact_volume: /Workspace/x}", "lhp.yaml:2")],
)
def test_a_bundle_needs_a_volume(project, settings, place):
    shop(project).write({"lhp.yaml": f"name: shop\n{settings}"})
    output = project.run("validate", exit=1).output
    assert "LHP-CFG-061" in output and place in output
    project.run("generate -e dev --no-bundle")
    assert wheel_of(project).suffix == ".whl"


def test_validate_builds_no_wheel(project):
    result = shop(project).compile(code=False)
    assert result.ok and not any(path.endswith(".whl") for path in result.plan.files)


def test_inspect_lists_by_name_and_by_path(project):
    shop(project).run("generate -e dev")
    size = len(members(wheel_of(project))["a/orders.py"])
    for arguments in (["a", "-e", "dev"], [str(wheel_of(project))]):
        lines = project.run(["inspect-wheel", *arguments]).output.splitlines()
        assert f"a/orders.py\t{size}" in lines and lines[-1] == "Total modules: 5"


def test_extract_replaces_only_an_earlier_extract(project):
    shop(project).run("generate -e dev")
    project.run("inspect-wheel a -e dev --extract out")
    project.write({"functions/tidy.py": "def tidy(df, spark, parameters):\n    return df\n"})
    project.run("generate -e dev")
    project.run("inspect-wheel a -e dev --extract out")
    code = {k: v for k, v in members(wheel_of(project)).items() if k.endswith(".py")}
    assert Workspace(project.root / "out").snapshot() == code
    project.write({"out/a/orders.py": "mine = 1\n"})
    assert "LHP-IO-104" in project.run("inspect-wheel a -e dev --extract out", exit=1).output
    assert project.read("out/a/orders.py") == "mine = 1\n"


@pytest.mark.parametrize(
    ("arguments", "exit", "words"),
    [
        ("a", 2, "needs --env"),
        ("b -e dev", 1, "LHP-GEN-001"),
        ("none.whl", 1, "LHP-IO-022"),
        ("./lhp.yaml", 1, "LHP-IO-023"),
        ("generated/dev", 1, "LHP-IO-023"),
        ("cut.whl", 1, "LHP-IO-024"),
        ("climbs.whl --extract out", 1, "outside the wheel"),
        ("a -e dev --extract lhp.yaml/out", 1, "LHP-IO-105"),
    ],
)
def test_inspect_says_what_is_wrong(project, arguments, exit, words):
    shop(project).run("generate -e dev")
    project.write({"cut.whl": wheel_of(project).read_bytes()[:-40]})
    with zipfile.ZipFile(project.root / "climbs.whl", "w") as archive:
        archive.writestr("../climbed.py", "")
    before = project.snapshot()
    assert words in project.run(f"inspect-wheel {arguments}", exit=exit).output
    assert project.snapshot() == before
