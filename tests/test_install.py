"""The distribution, installed away from the checkout."""

import shutil
import subprocess
import sys
import zipfile

import yaml

from tests.support import REPOSITORY


def test_the_wheel_holds_every_file_and_works_alone(tmp_path):
    listed = [
        "git",
        "ls-files",
        "lhp",
        "schemas",
        "templates",
        "examples",
        "pyproject.toml",
        "README.md",
    ]
    files = subprocess.run(listed, cwd=REPOSITORY, capture_output=True, text=True).stdout.split()
    for file in files:
        (tmp_path / "source" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / file, tmp_path / "source" / file)
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, tmp_path / "source"]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        shipped = {name.removeprefix("lhp/") for name in wheel.namelist()}
    wanted = {file.removeprefix("lhp/") for file in files if file.startswith(("lhp", "sch", "tem"))}
    assert wanted <= shipped

    (shop := tmp_path / "shop").mkdir()
    # Without `site`, the editable install's hook is not loaded, though its libraries are found.
    paths = [str(tmp_path / "site"), *(path for path in sys.path if path.endswith("-packages"))]
    program = f"import sys; sys.path[:0] = {paths!r}; from lhp.cli import main; main()"
    for command in ("init shop --sample", "generate -e dev --strict"):
        subprocess.run(
            [sys.executable, "-S", "-c", program, *command.split()], cwd=shop, check=True
        )
    job = yaml.safe_load(next(shop.glob("resources/lhp/*.job.yml")).read_text())
    (job,) = job["targets"]["dev"]["resources"]["jobs"].values()
    assert [len(task.get("depends_on", ())) for task in job["tasks"]] == [0, 1, 1]
