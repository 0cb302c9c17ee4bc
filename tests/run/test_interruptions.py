"""Runs that end before their time, as processes of their own."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.run.support import files, land, transform
from tests.support import flowgroup, load, write

pytestmark = pytest.mark.spark

GATE = """
    import os
    import time

    from pyspark.sql import functions as F


    def wait(df, spark, parameters):
        @F.udf("int")
        def held(id):
            open(parameters["gate"] + ".reached", "w").close()
            while os.path.exists(parameters["gate"]):
                time.sleep(0.1)
            return id

        return df.withColumn("id", held("id"))
"""


def start(project, **env):
    command = [sys.executable, "-m", "lhp", "run"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A job in the background ignores Ctrl-C, and would pass that on.
    output["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, cwd=project.root, env=os.environ | env, **output)


def until(condition, process):
    while not condition():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)


@pytest.fixture
def gate(project):
    """While this file exists, Spark is held in the middle of writing the table `raw`."""
    gate = project.root / "gate"
    settings = {
        "module_path": "gate.py",
        "function_name": "wait",
        "parameters": {"gate": str(gate)},
    }
    config = {"keys": ["id"], "sequence_by": "seq", "scd_type": 2}
    project.write(
        flowgroup(
            "p",
            "f",
            files("v", "e", "id INT, seq INT"),
            transform("v_held", "v", "python", readMode="stream", **settings),
            write("raw", "v_held"),
            load("v_raw", "main.sales.raw"),
            write("history", "v_raw", mode="cdc", cdc_config=config),
        )
        | {"gate.py": GATE}
        | land("e/0.json", {"id": 1, "seq": 0})
    )
    return gate


def held_run(project, gate, **env):
    gate.touch()
    (reached := gate.with_suffix(".reached")).unlink(missing_ok=True)
    process = start(project, **env)
    until(reached.exists, process)
    return process


def test_killed_runs_neither_lose_nor_repeat_rows(project, gate):
    project.run("run")
    project.write(land("e/1.json", {"id": 1, "seq": 1}))
    with held_run(project, gate) as process:
        assert "another lhp command" in project.run("run", exit=1).output
        process.kill()
    assert project.rows("SELECT seq FROM raw") == [(0,)]
    gate.unlink()
    # Each of these runs is killed just after one more of its commits.
    for seq in range(2, 5):
        project.write(land(f"e/{seq}.json", {"id": 1, "seq": seq}))

        def commits():
            return len(list(project.root.glob(".lhp/run/dev/data/*/**/_delta_log/*.json")))

        wanted = commits() + seq - 1
        with start(project) as process:
            until(lambda wanted=wanted: commits() >= wanted, process)
            process.kill()
    project.run("run")
    assert project.rows("SELECT seq FROM raw ORDER BY seq") == [(seq,) for seq in range(5)]
    assert project.rows("SELECT __START_AT, __END_AT FROM history ORDER BY 1") == [
        *((seq, seq + 1) for seq in range(4)),
        (4, None),
    ]


def test_ctrl_c_leaves_no_process_and_no_half_of_a_table(project, gate, tmp_path):
    engines = str(tmp_path / "engines")
    with held_run(project, gate, LHP_ENGINE_DIR=engines) as process:
        process.send_signal(signal.SIGINT)
        try:
            assert "Interrupted" in process.communicate(timeout=300)[0]
        finally:
            process.kill()
    assert process.returncode == 130

    def survivors():
        found = subprocess.run(["ps", "axeww"], capture_output=True, text=True).stdout
        return [line for line in found.split("\n") if f"LHP_ENGINE_DIR={engines}" in line]

    for _ in range(50):
        time.sleep(0.1 * bool(survivors()))
    assert not survivors()
    gate.unlink()
    project.run("run --select raw")
    assert project.rows("SELECT seq FROM raw") == [(0,)]
