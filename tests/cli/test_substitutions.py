import re

import pytest

TOKENS = """
    global:
      country: NO
      catalog: shared
    dev:
      catalog: dev_${country}
      paths:
        raw: /Volumes/${catalog}
        more: [010]
      password: ${secret:db/password}
      broken: ${nowhere}
    secrets:
      default_scope: everyday
      scopes: {db: dev_db}
"""


@pytest.fixture
def shop(project):
    return project.write({"substitutions/dev.yaml": TOKENS})


def rows(result):
    cells = (re.split(r"  +", line) for line in result.stdout.splitlines())
    return {first: rest for first, *rest in cells}


def test_each_token_has_its_value_and_line(shop):
    shown = rows(shop.run("substitutions"))
    assert shown["${country}"] == ["NO", "substitutions/dev.yaml:2"]
    assert shown["${catalog}"] == ["dev_NO", "substitutions/dev.yaml:5"]
    assert shown["${paths[raw]}"] == ["/Volumes/dev_NO", "substitutions/dev.yaml:7"]
    assert shown["${paths[more][0]}"][0] == "010"
    assert shown["${logical_env}"] == ["dev", "built in"]
    assert shown["${broken}"][0] == "${nowhere} (${nowhere} has no value)"


def test_secrets_are_references_to_their_real_scope(shop, monkeypatch):
    monkeypatch.setenv("LHP_SECRET_DEV_DB_PASSWORD", "hunter2")
    result = shop.run("substitutions --env dev")
    assert rows(result)["${password}"][0] == "${secret:dev_db/password}"
    assert rows(result)["${secret:...}"] == ["everyday"]
    assert "hunter2" not in result.output


def test_an_environment_without_a_file_is_only_a_warning(shop):
    result = shop.run("substitutions -e deb")
    assert list(rows(result)) == ["Token", "${logical_env}", "${workspace_env}"]
    assert "LHP-CFG-252" in result.stderr


def test_a_cycle_is_an_error_with_its_line(project):
    project.write({"substitutions/dev.yaml": "dev:\n  a: ${b}\n  b: ${a}\n"})
    assert "substitutions/dev.yaml:2" in project.run("substitutions", exit=1).stderr
