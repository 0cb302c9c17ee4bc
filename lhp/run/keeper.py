"""The process that holds the local engine: `python -m lhp.run.keeper FOLDER`.

The JVM ends when its pipe to this process closes, so it cannot outlive its keeper.
"""

from __future__ import annotations

import json
import os
import secrets
import sys
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

from lhp.run.engine import Home, idle_seconds

_SETTINGS = {
    "spark.master": "local[*]",
    "spark.app.name": "lhp",
    "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.catalogImplementation": "in-memory",
    # Every port is on loopback and asks for a secret.
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.connect.grpc.binding.port": "0",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.authenticate": "true",
    "spark.ui.enabled": "false",
}
_FOR_SMALL_DATA = {
    "spark.driver.memory": "2g",
    "spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
    "-XX:ReservedCodeCacheSize=256m -Xss8m",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.ui.retainedExecutions": "10",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.databricks.delta.snapshotPartitions": "1",
}


def main(home: Home) -> None:
    with FileLock(home.alive):
        token = os.environ["SPARK_CONNECT_AUTHENTICATE_TOKEN"] = secrets.token_hex(32)
        context = _start(home)
        java = context._gateway.proc
        try:
            package = context._jvm.org.apache.spark.sql.connect.service
            port = getattr(getattr(package, "SparkConnectService$"), "MODULE$").localPort()
            draft = home.address.with_suffix(".new")
            draft.write_text(json.dumps({"port": port, "token": token, "pid": os.getpid()}))
            draft.replace(home.address)
            _wait_until_idle(home, java)
        finally:
            home.address.unlink(missing_ok=True)
            java.stdin.close()
            java.wait()


def _start(home: Home) -> Any:
    from pyspark import SparkConf, SparkContext

    own = json.loads((home.folder / "settings.json").read_text())
    places = {
        "spark.driver.extraClassPath": str(home.jars / "*"),
        "spark.sql.warehouse.dir": str(home.scratch / "warehouse"),
        "spark.local.dir": str(home.scratch),
    }
    settings = _FOR_SMALL_DATA | own | _SETTINGS | places
    return SparkContext(conf=SparkConf().setAll(list(settings.items())))


def _wait_until_idle(home: Home, java: Any) -> None:
    used = time.monotonic()
    while java.poll() is None and home.address.exists():
        time.sleep(0.2)
        if home.in_use():
            used = time.monotonic()
        elif time.monotonic() - used > idle_seconds():
            with FileLock(home.door):
                if not home.in_use():
                    home.address.unlink(missing_ok=True)


if __name__ == "__main__":
    main(Home(Path(sys.argv[1])))
