import os
import shutil
import subprocess
import sys
from itertools import takewhile

import pytest
import yaml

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


def in_own_process(project, command, *flags):
    """What it prints. Workers are forked only from a process without other threads."""
    command = [sys.executable, *flags, "-m", "lhp", *command.split()]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize("files", [250, 3])
@pytest.mark.parametrize("command", ["generate -e dev -o out", "dag -o out"])
def test_workers_give_what_one_process_gives(project, command, files):
    test = {"name": "t", "type": "test", "test_type": "uniqueness", "columns": ["id"]}
    groups = [
        document
        for n in range(250)
        for document in flowgroup(
            f"p{n // 90}",
            f"g{n}",
            load(f"v{n}", f"main.sales.t{n - 1}"),
            write(f"t{n}", f"v{n}", table_properties={"version": 1.5}),
            test | {"source": f"main.sales.t{n}", "target": f"checked_{n}"},
        ).values()
    ]
    project.write({f"pipelines/{n}.yaml": {"flowgroups": groups[n::files]} for n in range(files)})
    serial = in_own_process(project, f"{command} --max-workers 1 --no-cache"), project.snapshot()
    shutil.rmtree(project.root / "out")
    assert (in_own_process(project, f"{command} --max-workers 2"), project.snapshot()) == serial


def test_edits_in_a_large_project_count_whatever_their_times_say(project):
    def group(n, source):
        return flowgroup("p", f"g{n}", load(f"v{n}", f"raw.s.{source}"), write(f"t{n}", f"v{n}"))

    for n in range(850):
        project.write(group(n, "old"))
    in_own_process(project, "generate -e dev --max-workers 2")
    for n in range(30):
        project.write(group(n, "new"))
    os.utime(project.root / next(iter(group(0, "new"))), (1e9, 1e9))
    (project.root / next(iter(group(100, "old")))).touch()
    assert "30 changed, 820 unchanged" in in_own_process(project, "generate -e dev --max-workers 2")
    assert compiled_files(project) == 0


def test_only_an_edit_of_its_sql_has_a_query_parsed_again(project):
    def needs_parser(table, sql):
        project.write(flowgroup("p", "g", write(table, None, "materialized_view", sql=sql)))
        return "sqlglot" in in_own_process(project, "generate -e dev", "-X", "importtime")

    assert needs_parser("a", "SELECT * FROM x.y.z")
    assert not needs_parser("b", "SELECT * FROM x.y.z")
    assert needs_parser("b", "SELECT * FROM x.y.w")


def test_a_file_that_appears_or_goes_is_noticed(project):
    source = {"type": "python", "module_path": "py/main.py", "function_name": "rows"}
    project.write(flowgroup("p", "g", load("v") | {"source": source}, write("t", "v")))
    project.write({"py/main.py": "import helper\ndef rows(spark, parameters): return helper.X"})
    helper = project.root / "py/helper.py"

    def copies_helper():
        return any(path.endswith("/helper.py") for path in project.compile(cache=True).plan.files)

    os.mkfifo(helper)  # which is no file, and must not be opened
    assert not copies_helper() and not copies_helper()
    helper.unlink()
    helper.write_text("X = 1")
    assert copies_helper()
    helper.unlink()
    assert not copies_helper()


def test_reading_a_project_leaves_pyyaml_as_it_was(project):
    project.write({"pipelines/broken.yaml": "a: [", "pipelines/empty.yaml": ""})
    assert not project.compile().ok
    assert yaml.emit(yaml.parse("a: [1]", yaml.CSafeLoader), Dumper=yaml.CSafeDumper) == "a: [1]\n"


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
