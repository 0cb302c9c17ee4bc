"""Runs what README.md and docs/*.md show. The blocks of a page act in order, in one folder.

```yaml title="a/b.yaml"    writes that file, whatever the language
```console                  runs each `$ command`, and looks for the lines below it in the output;
                            `...` matches anything, and a command that ends in `# fails` must fail
<!-- test: command -->      runs a command that readers do not see; $REPOSITORY is the checkout
```sh                       is not run, but its `lhp` lines must fit the command line
"""

import os
import re
import runpy
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import click
import pytest
import yaml

from lhp.cli import cli
from lhp.codes import all_rules
from tests.support import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
SHIPPED = [*REPOSITORY.glob("examples/*/README.md"), *REPOSITORY.glob("templates/**/README.md")]
BLOCK = re.compile(
    r"^(?P<indent> *)```(?P<language>\w*)(?: +title=\"(?P<file>[^\"]+)\")?.*\n"
    r"(?P<body>(?:.*\n)*?)(?P=indent)```$|^<!-- test: (?P<hidden>.*) -->$",
    re.M,
)
NEEDS_SPARK = re.compile(r"^\s*(\$|<!-- test:) .*\blhp (run|query|test)\b", re.M)


def name_of(page):
    return page.relative_to(REPOSITORY).as_posix()


def blocks(page):
    for match in BLOCK.finditer(page.read_text(encoding="utf-8")):
        if match["hidden"]:
            yield "console", None, f"$ {match['hidden']}\n"
        else:
            yield match["language"], match["file"], textwrap.dedent(match["body"])


def commands(session):
    """Each command of a console block, with the lines shown below it."""
    for part in re.split(r"^\$ ", session.replace("\\\n", " "), flags=re.M)[1:]:
        command, *shown = part.splitlines()
        yield command, shown


def appears(shown, output):
    lines = (" ".join(line.split()) for line in output.splitlines())
    wanted = (" ".join(line.split()) for line in shown if line.strip() not in ("", "..."))
    patterns = (".*".join(re.escape(part.strip()) for part in line.split("...")) for line in wanted)
    return all(any(re.fullmatch(pattern, line) for line in lines) for pattern in patterns)


class Shell:
    def __init__(self, tmp_path):
        self.folder, self.trace = tmp_path / "page", tmp_path / "folder"
        self.folder.mkdir()
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env = os.environ | {"PATH": path, "REPOSITORY": str(REPOSITORY)}

    def run(self, command):
        script = f"trap {shlex.quote(f'pwd > {shlex.quote(str(self.trace))}')} EXIT\n{command}"
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.folder = Path(self.trace.read_text().rstrip("\n"))
        return result


def with_marks(page):
    marks = [pytest.mark.spark] if NEEDS_SPARK.search(page.read_text(encoding="utf-8")) else []
    return pytest.param(page, marks=marks, id=name_of(page))


@pytest.mark.parametrize(
    "page", [with_marks(page) for page in PAGES if any(b[0] == "console" for b in blocks(page))]
)
def test_commands_print_what_the_page_shows(page, tmp_path):
    shell = Shell(tmp_path)
    for language, file, body in blocks(page):
        if file:
            (shell.folder / file).parent.mkdir(parents=True, exist_ok=True)
            (shell.folder / file).write_text(body, encoding="utf-8")
        elif language == "console":
            for command, shown in commands(body):
                result = shell.run(command)
                report = f"$ {command}\n{result.stdout}"
                assert (result.returncode != 0) == command.endswith("# fails"), report
                assert appears(shown, result.stdout), report


def unknown_words(words):
    """The commands and options that lhp does not have."""
    ctx = click.Context(cli, help_option_names=["-h", "--help"])
    for word in words:
        if re.match(r"--?[a-z]", word):
            params = ctx.command.get_params(ctx)
            if not any(word.partition("=")[0] in p.opts + p.secondary_opts for p in params):
                yield word
        elif isinstance(ctx.command, click.Group):
            if command := ctx.command.get_command(ctx, word):
                ctx = click.Context(command, ctx)
            else:
                yield word


@pytest.mark.parametrize("page", PAGES + SHIPPED, ids=name_of)
def test_what_is_not_run_is_well_formed(page):
    for language, _, body in blocks(page):
        if language == "yaml":
            list(yaml.safe_load_all(body))
        elif language in ("sh", "bash", "shell"):
            for line in re.findall(r"(?:^|&& )lhp (.*?)(?= &&| \| |$)", body, re.M):
                assert not [*unknown_words(shlex.split(line.rstrip("\\"), comments=True))], line


@pytest.mark.parametrize("page", PAGES + SHIPPED, ids=name_of)
def test_links_and_codes_exist(page):
    text = page.read_text(encoding="utf-8")
    links = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", BLOCK.sub("", text))
    assert not [link for link in links if not (page.parent / link).exists()]
    known = {f"LHP-{rule.code}" for rule in all_rules()}
    assert not set(re.findall(r"LHP-[A-Z]+-\d+", text)) - known


def test_wrong_docs_would_be_noticed():
    assert appears(["a  b", "...", "took ... s"], "a b\nc\ntook 1.2 s\n")
    assert not appears(["c", "a b"], "a b\nc\n")
    assert not appears(["a"], "a b\n")
    assert [*unknown_words(["-v", "list", "blueprints", "--instance"])] == ["--instance"]
    assert [*unknown_words(["generat"])] == ["generat"]


def test_the_reference_is_current():
    made = runpy.run_path(REPOSITORY / "docs/make_reference.py")["pages"]()
    kept = {p.name: p.read_text(encoding="utf-8") for p in REPOSITORY.glob("docs/reference/*")}
    assert kept == made, "Run python docs/make_reference.py"
