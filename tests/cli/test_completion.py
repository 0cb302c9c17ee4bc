import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import flowgroup, load


def complete(project, *words):
    """What a real bash offers for the last word."""
    script = """
        eval "$(lhp completion bash)"
        COMP_WORDS=(lhp "$@"); COMP_CWORD=$#
        _lhp_completion lhp; echo "${COMPREPLY[@]}"
    """
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-c", script, "bash", *words]
    result = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    assert not result.stderr
    return result.stdout.split()


def test_bash_completes_commands_environments_and_flowgroups(project):
    project.write({"substitutions/dev.yaml": "dev: {}", "substitutions/prod.yaml": "prod: {}"})
    project.write(flowgroup("p", "orders", load("v")) | flowgroup("p", "stock", load("w")))
    assert complete(project, "gen") == ["generate"]
    assert complete(project, "generate", "-e", "p") == ["prod"]
    assert complete(project, "show", "o") == ["orders"]


def test_a_broken_project_offers_nothing_and_says_nothing(project):
    assert complete(project.write({"lhp.yaml": "a: ["}), "show", "") == []


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_their_own_script(project, shell):
    assert f"_LHP_COMPLETE={shell}_complete" in project.run(f"completion {shell}").stdout
