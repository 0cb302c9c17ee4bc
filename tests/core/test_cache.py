import shutil
import subprocess
import sys
from itertools import takewhile

import pytest

from lhp.compile import Options, compile_project
from tests.support import Workspace, flowgroup, load, write


def compiled_files(project):
    """How many files a compilation had to compile."""
    totals = [0]
    compile_project(project.root, Options(), lambda done, total: totals.append(total))
    return totals[-1]


def test_only_what_an_edit_touches_is_compiled(every_kind):
    assert compiled_files(every_kind) == 5
    assert compiled_files(every_kind) == 0
    every_kind.write({"sql/orders.sql": "SELECT 1"})
    assert compiled_files(every_kind) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda d: d[: len(d) // 2],
        lambda d: b"",
        lambda d: d.replace(b"sum(amount)", b"max(amount)"),
    ],
)
def test_a_damaged_cache_is_discarded(every_kind, damage):
    clean = every_kind.compile(cache=True).plan.files
    for file in (every_kind.root / ".lhp/cache").glob("*.units"):
        file.write_bytes(damage(file.read_bytes()))
    assert compiled_files(every_kind) == 5
    assert every_kind.compile(cache=True).plan.files == clean


def test_a_cache_that_arrives_with_a_copy_is_not_believed(every_kind, tmp_path):
    compiled_files(every_kind)
    assert compiled_files(Workspace(shutil.copytree(every_kind.root, tmp_path / "clone"))) == 5


def test_workers_give_what_one_process_gives(project):
    for n in range(250):
        project.write(flowgroup(f"p{n % 3}", f"g{n}", load(f"v{n}"), write(f"t{n}", f"v{n}")))
    project.run("generate -e dev --max-workers 1 --no-cache")
    serial = project.snapshot()
    shutil.rmtree(project.root / "generated")
    command = [sys.executable, "-m", "lhp", "generate", "-e", "dev", "--max-workers", "2"]
    subprocess.run(command, cwd=project.root, check=True)
    assert project.snapshot() == serial


def test_watch_generates_again_after_an_edit(project):
    project.write(flowgroup("p", "g", load("v"), write("t", "v")))
    command = [sys.executable, "-m", "lhp", "generate", "-e", "dev", "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=project.root, **pipes) as child:

        def next_run():
            return "".join(takewhile(lambda line: not line.startswith("Watching"), child.stdout))

        try:
            assert "1 added" in next_run()
            project.write(flowgroup("p", "g", load("v"), write("t", "nope")))
            assert "no action produces 'nope'" in next_run()
            project.write(flowgroup("p", "g", load("v"), write("other", "v")))
            assert "1 changed" in next_run()
        finally:
            child.kill()
