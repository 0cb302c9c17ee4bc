"""Downloads the jars that Spark lacks, once, from Maven Central or the user's mirror of it."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import Request, urlopen
from xml.etree import ElementTree as xml

from lhp.codes import run as codes
from lhp.diagnostics import Problem

CENTRAL = "https://repo1.maven.org/maven2/"


def download(packages: Sequence[str], folder: Path, spark_home: Path, env: dict[str, str]) -> None:
    """Fills `folder`, which comes into being only when it is complete."""
    url, login = repository()
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        work = Path(name)
        (work / "ivy.xml").write_bytes(_ivy_settings(url, login))
        (work / "nothing.py").touch()
        submit = spark_home / "bin" / ("spark-submit.cmd" if os.name == "nt" else "spark-submit")
        settings = {"packages": ",".join(packages), "ivy": work, "ivySettings": work / "ivy.xml"}
        flags = [f"--conf=spark.jars.{key}={value}" for key, value in settings.items()]
        done = subprocess.run(
            [submit, *flags, work / "nothing.py"], env=env, capture_output=True, text=True
        )
        if done.returncode:
            lines = done.stderr.strip().splitlines() or ["Spark gave no reason"]
            reason = next((line for line in lines if line.startswith("Exception")), lines[-1])
            words = {"packages": ", ".join(packages), "repository": urlsplit(url).hostname or url}
            raise Problem(codes.NO_JARS(None, reason=reason.split("Exception: ")[-1], **words))
        # These jars go before Spark's own, so a second version of one of those must not stay.
        shipped = {_artifact(jar.name) for jar in (spark_home / "jars").iterdir()}
        for jar in (work / "jars").iterdir():
            if _artifact(jar.name.partition("_")[2]) in shipped:
                jar.unlink()
        shutil.move(work / "jars", folder)


def repository() -> tuple[str, tuple[str, str] | None]:
    """The address that stands for Maven Central, with its user and password if it has them."""
    if url := os.environ.get("DEFAULT_ARTIFACT_REPOSITORY"):
        parts = urlsplit(url)
        login = unquote(parts.username or ""), unquote(parts.password or "")
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        return (bare, login) if parts.username else (url, None)
    file = Path.home() / ".m2" / "settings.xml"
    try:
        settings = xml.parse(file)
    except FileNotFoundError:
        return CENTRAL, None
    except (OSError, xml.ParseError) as error:
        raise Problem(codes.BAD_SETTING(None, name=file, reason=error, advice="")) from None
    mirrors = [
        (_text(mirror, "mirrorOf").replace(" ", "").split(","), mirror)
        for mirror in settings.iterfind("{*}mirrors/{*}mirror")
    ]
    # As in Maven, a mirror that names the repository beats one for all repositories.
    for patterns, mirror in sorted(mirrors, key=lambda pair: pair[0] != ["central"]):
        if {"central", "*", "external:*"}.intersection(patterns) and "!central" not in patterns:
            logins = (
                (_text(server, "username"), _text(server, "password"))
                for server in settings.iterfind("{*}servers/{*}server")
                if _text(server, "id") == _text(mirror, "id")
            )
            return _text(mirror, "url"), next(logins, None)
    return CENTRAL, None


def _text(element: xml.Element, tag: str) -> str:
    text = element.findtext(f"{{*}}{tag}", "").strip()
    return re.sub(r"\$\{env\.(\w+)\}", lambda match: os.environ.get(match[1], ""), text)


def _ivy_settings(url: str, login: tuple[str, str] | None) -> bytes:
    root = xml.Element("ivysettings")
    xml.SubElement(root, "settings", defaultResolver="central")
    if login:
        place = {"host": urlsplit(url).hostname or "", "realm": _realm(url)}
        xml.SubElement(root, "credentials", place, username=login[0], passwd=login[1])
    resolvers = xml.SubElement(root, "resolvers")
    xml.SubElement(resolvers, "ibiblio", name="central", m2compatible="true", root=url)
    return bytes(xml.tostring(root))


def _realm(url: str) -> str:
    """Unlike Maven, Ivy gives a password only if it is told what the server calls its realm."""
    file = f"{url.rstrip('/')}/io/delta/delta-storage/maven-metadata.xml"
    try:
        urlopen(Request(file, method="HEAD"), timeout=30).close()
    except HTTPError as error:
        if match := re.search(r'realm="([^"]*)"', error.headers["WWW-Authenticate"] or "", re.I):
            return match[1]
    except (OSError, ValueError):
        pass  # the download will say what is wrong
    return ""


def _artifact(file: str) -> str:
    return re.split(r"-\d", file)[0]
