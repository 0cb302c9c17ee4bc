"""Servers for tests, each on a free port of the loopback interface."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from pathlib import Path

import pytest

from lhp.run.engine import cache_folder

PASSWORD = "it's a \\ s3cret"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def serving(command, log, is_ready, **options):
    with open(log, "wb") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + 300
        while not is_ready():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield
    finally:
        server.terminate()
        server.wait()


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Doorbell:
    """Counts the clients that come, and hangs up on each."""

    def __init__(self, server):
        self.port, self.rings = server.getsockname()[1], 0
        threading.Thread(target=self._answer, args=(server,), daemon=True).start()

    def _answer(self, server):
        with contextlib.suppress(OSError):
            while True:
                with server.accept()[0]:
                    self.rings += 1


@pytest.fixture
def doorbell():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield Doorbell(server)


class Postgres:
    def __init__(self):
        debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
        initdb = shutil.which("initdb") or shutil.which("initdb", path=debian)
        assert initdb, "scripts/test-programs installs PostgreSQL"
        self.programs, self.port = Path(initdb).resolve().parent, free_port()
        self.url = f"jdbc:postgresql://127.0.0.1:{self.port}/postgres"

    def sql(self, statement, check=True):
        """A line for each row."""
        address = f"host=127.0.0.1 port={self.port} user=shop dbname=postgres"
        command = [self.programs / "psql", "-XAt", "-c", statement, address]
        env = os.environ | {"PGPASSWORD": PASSWORD}
        done = subprocess.run(command, env=env, check=check, capture_output=True, text=True)
        return done.stdout.splitlines()


@pytest.fixture(scope="module")
def postgres():
    database = Postgres()
    # PostgreSQL will not run as root, and no other user can enter pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        folder, options = Path(name), {"user": user, "cwd": name}
        if user:
            shutil.chown(folder, user)
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        flags = ["-Ddata", "-Ushop", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
        subprocess.run([database.programs / "initdb", "--no-locale", *flags], check=True, **options)
        flags = ["-Ddata", "-h127.0.0.1", f"-p{database.port}", f"-k{folder}", "-F"]
        command = [database.programs / "postgres", *flags]
        with serving(command, folder / "log", lambda: database.sql("SELECT 1", False), **options):
            yield database


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    """The address of a broker."""
    jars, folder = cache_folder().with_name("lhp-tests") / "kafka", tmp_path_factory.mktemp("kafka")
    assert jars.exists(), "scripts/test-programs installs Kafka"
    port, controller = free_port(), f"127.0.0.1:{free_port()}"
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://{controller}",
        "log.dirs": folder / "data",
        "offsets.topic.replication.factor": 1,
    }
    file = folder / "server.properties"
    file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    java = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", f"{jars}/*"]
    storage = ["kafka.tools.StorageTool", "format", "-c", file, "-t", uuid.uuid4().hex[:21] + "A"]
    subprocess.run([*java, *storage], check=True)
    with serving([*java, "kafka.Kafka", file], folder / "log", lambda: listens(port)):
        yield f"127.0.0.1:{port}"
