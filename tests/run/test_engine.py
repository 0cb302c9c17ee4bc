"""Finding, starting and stopping the local engine, and fetching its jars."""

import base64
import json
import os
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock

from lhp.diagnostics import Problem
from lhp.run import engine, jars
from tests.run.services import listens


def maven_settings(monkeypatch, home, mirrors, servers=""):
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("DEFAULT_ARTIFACT_REPOSITORY", raising=False)
    listed = "".join(
        f"<mirror><id>m{n}</id><mirrorOf>{of}</mirrorOf><url>{url}</url></mirror>"
        for n, (of, url) in enumerate(mirrors)
    )
    (home / ".m2").mkdir(exist_ok=True)
    (home / ".m2/settings.xml").write_text(
        '<settings xmlns="http://maven.apache.org/SETTINGS/1.2.0">'
        f"<mirrors>{listed}</mirrors><servers>{servers}</servers></settings>"
    )


@pytest.mark.parametrize(
    ("mirrors", "chosen"),
    [
        ([], jars.CENTRAL),
        ([("other", "a"), ("*, !central", "b")], jars.CENTRAL),
        ([("other", "a"), ("external:*", "b"), ("*", "c")], "b"),
        ([("*", "a"), ("central", "b")], "b"),
    ],
)
def test_the_mirror_is_the_one_that_maven_takes(monkeypatch, tmp_path, mirrors, chosen):
    maven_settings(monkeypatch, tmp_path, mirrors)
    assert jars.repository() == (chosen, None)
    monkeypatch.setenv("DEFAULT_ARTIFACT_REPOSITORY", "own")
    assert jars.repository() == ("own", None)


def test_broken_maven_settings_are_named(monkeypatch, tmp_path):
    maven_settings(monkeypatch, tmp_path, [], "<server>")
    with pytest.raises(Problem) as raised:
        jars.repository()
    assert "settings.xml is not valid" in raised.value.diagnostics[0].message


class Guarded(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.headers["Authorization"] == f"Basic {base64.b64encode(b'me:p&ss${x}').decode()}":
            return super().send_head()
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="Our repository"')
        return self.end_headers()


@pytest.fixture
def mirror(tmp_path):
    """The address of a repository in which `tool` needs a jar that Spark has, and another."""
    needs = {"tool": ["part", "guava"], "part": [], "guava": []}
    for name, others in needs.items():
        (folder := tmp_path / "repository/shop" / name / "1").mkdir(parents=True)
        names = "<groupId>shop</groupId><artifactId>{}</artifactId><version>1</version>".format
        listed = "".join(f"<dependency>{names(other)}</dependency>" for other in others)
        pom = f"<project>{names(name)}<dependencies>{listed}</dependencies></project>"
        (folder / f"{name}-1.pom").write_text(pom)
        with zipfile.ZipFile(folder / f"{name}-1.jar", "w") as jar:
            jar.writestr("name", name)
    handler = partial(Guarded, directory=tmp_path / "repository")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.spark
def test_jars_come_from_a_mirror_that_wants_a_password(monkeypatch, tmp_path, mirror):
    import pyspark

    env, spark_home = dict(os.environ), Path(pyspark.__file__).parent
    env["SPARK_HOME"] = str(spark_home)
    monkeypatch.setenv("WORD", "p&ss${x}")
    login = "<server><id>m0</id><username>me</username><password>${env.WORD}</password></server>"
    maven_settings(monkeypatch, tmp_path, [("*", mirror)], login)
    jars.download(["shop:tool:1"], tmp_path / "jars", spark_home, env)
    assert sorted(os.listdir(tmp_path / "jars")) == ["shop_part-1.jar", "shop_tool-1.jar"]

    monkeypatch.setenv("DEFAULT_ARTIFACT_REPOSITORY", mirror.replace("//", "//me:p%26ss$%7Bx%7D@"))
    with pytest.raises(Problem) as raised:
        jars.download(["shop:tool:1", "shop:absent:1"], tmp_path / "more", spark_home, env)
    message = raised.value.diagnostics[0].message
    assert "from 127.0.0.1" in message and "shop#absent;1: not found" in message
    assert "shop#tool" not in message and not (tmp_path / "more").exists()


def test_a_missing_extra_is_named(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "delta", None)
    output = project.run(["query", "SELECT 1"], exit=1).output
    assert "'delta' is not installed" in output and "lhp-compiler[spark]" in output


@pytest.mark.parametrize(
    ("says", "message"),
    [(None, "has none"), ('java version "1.8.0"', "is Java 8"), ("no runtime", "does not run")],
)
def test_java_that_is_missing_or_old_is_named(project, monkeypatch, tmp_path, says, message):
    monkeypatch.setenv("LHP_ENGINE_DIR", str(tmp_path / "engines"))
    monkeypatch.setenv("JAVA_HOME", str(project.root))
    if says:
        project.write({"bin/java": f"#!/bin/sh\necho '{says}' >&2\n"})
        (project.root / "bin/java").chmod(0o755)
    output = project.run(["query", "SELECT 1"], exit=1).output
    assert "Spark needs Java 17 or later" in output and message in output


@pytest.mark.spark
def test_an_engine_wants_its_token_and_stops_when_idle(project, monkeypatch, tmp_path):
    monkeypatch.setenv("LHP_ENGINE_DIR", str(tmp_path / "engines"))
    monkeypatch.setenv("LHP_ENGINE_IDLE", "0.5")

    with engine.open_engine() as started:
        (home,) = map(engine.Home, tmp_path.glob("engines/*"))
        port = json.loads(home.address.read_text())["port"]
        assert home.folder.stat().st_mode & 0o077 == 0
        for token in ("", "/;token=guess"):
            refused = project.run(f"query 'SELECT 1' --remote sc://localhost:{port}{token}", exit=1)
            assert "the server refuses this client" in refused.output
        assert engine.stop_engines() == 0
        assert project.rows("SELECT 1", "--remote", started.url) == [(1,)]
    with FileLock(home.alive, timeout=120):
        assert not home.address.exists() and not listens(port)
