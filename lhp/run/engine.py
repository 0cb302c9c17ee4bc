"""Finds or starts the Spark engine.

One local engine serves all of a user's projects. It holds no data, since tables are known by their
paths. Its address and token are in a folder that only this user can open.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock, Timeout

from lhp.codes import run as codes
from lhp.diagnostics import Problem

_MODULES = ("pyspark", "delta", "grpc", "grpc_status", "pandas", "pyarrow")
_SECONDS_TO_ANSWER = 20
_NOT_INHERITED = re.compile(r"LHP_SECRET_.*|SPARK_(REMOTE|CONNECT_.*|API_MODE)|PYSPARK_.*")


@dataclass(frozen=True)
class Engine:
    url: str
    """It may hold a token, so it is never shown."""
    is_local: bool = True


class Home:
    """The files of one local engine."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.address = folder / "address.json"
        """Exists while the engine takes work. Deleting it stops the engine."""
        self.alive = folder / "alive.lock"
        self.door = folder / "door.lock"
        """Held while the engine is started, or while it is decided that nobody needs it."""
        self.leases = folder / "leases"
        self.scratch = folder / "scratch"
        self.log = folder / "engine.log"
        self.jars = cache_folder() / "jars" / folder.name.partition("-")[0]

    def in_use(self) -> bool:
        return any(map(_is_held, self.leases.glob("*")))

    def stop(self) -> bool:
        """Waits until the engine's processes have ended. False if none ran."""
        was_running = _is_held(self.alive)
        self.address.unlink(missing_ok=True)
        with FileLock(self.alive):
            return was_running


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base, "lhp").absolute()


def engines_folder() -> Path:
    return Path(os.environ.get("LHP_ENGINE_DIR") or cache_folder() / "engines").absolute()


def idle_seconds() -> float:
    text = os.environ.get("LHP_ENGINE_IDLE") or "600"
    if not re.fullmatch(r"\d+(\.\d+)?", text):
        words = {"reason": f"'{text}' is not a number", "advice": "Give the time in seconds."}
        raise Problem(codes.BAD_SETTING(None, name="LHP_ENGINE_IDLE", **words))
    return float(text)


def require_spark() -> None:
    """Call it before importing any module that imports Spark."""
    for module in _MODULES:
        if not find_spec(module):
            raise Problem(codes.NO_SPARK(None, module=module))
    # Without this, `pyspark.sql.functions` looks for a JVM in this process.
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")


def stop_engines() -> int:
    """Stops each local engine that is not at work, and gives their number."""
    homes = [Home(file.parent) for file in engines_folder().glob("*/address.json")]
    return sum(map(_stop_unless_used, homes))


@contextmanager
def open_engine(
    remote: str | None = None,
    packages: Sequence[str] = (),
    say: Callable[[str], None] = lambda text: None,
) -> Iterator[Engine]:
    """`packages` are Maven coordinates that a local engine needs besides Delta."""
    require_spark()
    if remote:
        _knock(remote)
        yield Engine(remote, is_local=False)
        return
    idle_seconds()
    spark = ".".join(version("pyspark").split(".")[:2])
    delta = f"io.delta:delta-spark_{spark}_2.13:{version('delta-spark')}"
    packages, settings = [delta, *sorted(set(packages))], _own_settings()
    name = f"{_digest(packages, version('pyspark'))}-{_digest(sys.prefix, settings)}"
    home = Home(engines_folder() / name)
    home.leases.mkdir(parents=True, exist_ok=True)
    home.folder.chmod(0o700)
    lease = FileLock(home.leases / uuid.uuid4().hex)
    try:
        with FileLock(home.door):
            lease.acquire()
            if not (home.address.exists() and _is_held(home.alive)):
                _start(home, packages, settings, say)
            address = json.loads(home.address.read_text())
        yield Engine(f"sc://localhost:{address['port']}/;token={address['token']}")
    except KeyboardInterrupt:
        lease.release()
        _stop_unless_used(home)
        raise
    finally:
        lease.release()
        with suppress(OSError):
            os.unlink(lease.lock_file)


def _knock(url: str) -> None:
    """Spark's own client would wait for ever, or show the address with its token."""
    import grpc  # type: ignore[import-untyped]
    from pyspark.sql.connect import proto
    from pyspark.sql.connect.client import DefaultChannelBuilder
    from pyspark.sql.connect.proto.base_pb2_grpc import SparkConnectServiceStub

    try:
        builder = DefaultChannelBuilder(url)
    except ValueError:
        words = {"reason": "it cannot be parsed", "advice": "Write sc://host:port/;key=value."}
        raise Problem(codes.BAD_SETTING(None, name="--remote", **words)) from None
    with builder.toChannel() as channel:
        ask = SparkConnectServiceStub(channel).ReleaseSession  # type: ignore[no-untyped-call]
        request = proto.ReleaseSessionRequest(session_id=str(uuid.uuid4()))
        try:
            ask(request, metadata=builder.metadata(), timeout=_SECONDS_TO_ANSWER)
        except grpc.RpcError as error:
            if (status := error.code().name) in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
                problem, advice = "refuses this client", "Add its token: sc://host:port/;token=..."
            elif status in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "UNIMPLEMENTED"):
                problem, advice = "does not answer", "Check its address, such as sc://host:15002."
            else:
                return
            problem = f"the server {problem}"
            raise Problem(codes.NO_ENGINE(None, problem=problem, advice=advice)) from None


def _stop_unless_used(home: Home) -> bool:
    with FileLock(home.door):
        return not home.in_use() and home.stop()


def _own_settings() -> dict[str, str]:
    pairs = [pair.partition("=") for pair in os.environ.get("LHP_SPARK_CONF", "").split()]
    if wrong := [key for key, equals, _ in pairs if not equals]:
        words = {"reason": f"'{wrong[0]}' has no value", "advice": "Write key=value key=value."}
        raise Problem(codes.BAD_SETTING(None, name="LHP_SPARK_CONF", **words))
    return {key: value for key, _, value in pairs}


def _start(
    home: Home, packages: list[str], settings: dict[str, str], say: Callable[[str], None]
) -> None:
    import pyspark

    from lhp.run import jars

    home.stop()
    _require_java()
    spark_home = Path(pyspark.__file__).parent
    env = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.fullmatch(name)}
    env |= {"SPARK_HOME": str(spark_home), "SPARK_LOCAL_IP": "127.0.0.1"}
    env |= {"PYSPARK_PYTHON": sys.executable, "LHP_ENGINE_DIR": str(home.folder.parent)}
    home.jars.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{home.jars}.lock"):
        if not home.jars.exists():
            say(f"Downloading {', '.join(packages)}. This happens once.")
            jars.download(packages, home.jars, spark_home, env)
    say("Starting Spark.")
    shutil.rmtree(home.scratch, ignore_errors=True)
    home.scratch.mkdir()
    (home.folder / "settings.json").write_text(json.dumps(settings))
    with open(home.log, "wb") as log:
        keeper = subprocess.Popen(
            [sys.executable, "-m", "lhp.run.keeper", home.folder],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home.scratch,
            env=env,
            start_new_session=True,
        )
    try:
        while not home.address.exists() and keeper.poll() is None:
            time.sleep(0.05)
    except KeyboardInterrupt:
        if sys.platform == "win32":
            keeper.kill()
        else:
            os.killpg(keeper.pid, signal.SIGKILL)
        keeper.wait()
        raise
    if keeper.returncode is not None:
        problem, advice = "Spark ended while it was starting", f"Its log is {home.log}."
        raise Problem(codes.NO_ENGINE(None, problem=problem, advice=advice))


def _require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    if not java:
        problem = f"JAVA_HOME ({home}) has none" if home else "there is none on PATH"
        raise Problem(codes.NO_JAVA(None, problem=problem))
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    match = re.search(r'version "(?:1\.)?(\d+)', said)
    if not match or int(match[1]) < 17:
        problem = f"{java} is Java {match[1]}" if match else f"{java} does not run"
        raise Problem(codes.NO_JAVA(None, problem=problem))


def _is_held(file: Path) -> bool:
    """The system frees a lock when its process ends, however that happens."""
    try:
        with FileLock(file, blocking=False):
            return False
    except Timeout:
        return True


def _digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:10]
