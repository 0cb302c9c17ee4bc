"""A pipeline's code as a wheel, whose name and bytes follow from the code alone."""

from __future__ import annotations

import csv
import io
import re
import sys
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from hashlib import sha256
from zipfile import ZipFile, ZipInfo

from lhp import __version__
from lhp.emit import markers
from lhp.names import MODULES_PACKAGE, PROVIDERS_PACKAGE

# A pipeline's package of one of these names would hide a library, or be hidden by it.
_LIBRARIES = sys.stdlib_module_names | {
    *(MODULES_PACKAGE, PROVIDERS_PACKAGE),
    *("databricks", "delta", "dlt", "google", "grpc", "mlflow", "numpy", "pandas", "py4j"),
    *("pyarrow", "pyspark", "requests", "yaml"),
}


def dist_folder(pipeline: str) -> str:
    """Where a pipeline's wheel is, within the folder for code."""
    return f"_wheels/{pipeline}/dist"


def _identifier(pipeline: str) -> str:
    name = re.sub(r"[^a-z0-9_]", "_", pipeline.lower())
    return f"p_{name}" if name[0].isdigit() else name


def _package(pipeline: str) -> str:
    name = _identifier(pipeline)
    return f"p_{name}" if name in _LIBRARIES else name


def runner(pipeline: str) -> tuple[str, str]:
    """The path and text of the pipeline's only source file, which runs the wheel's."""
    from lhp.emit.python import template

    path = f"{pipeline}/{_identifier(pipeline)}_runner.py"
    text = template("wheel/runner.py.j2").render(package=_package(pipeline))
    return path, f"{markers.header(path)}\n{text}"


def wheel(pipeline: str, env: str, code: Mapping[str, str]) -> tuple[str, bytes]:
    """The path and content of the wheel that holds the files of a pipeline's folder."""
    package = _package(pipeline)
    # Generated code imports the packages in a pipeline's folder by their own names.
    members = {
        path if "/" in path else f"{package}/{path}": text.encode() for path, text in code.items()
    }
    members.setdefault(f"{package}/__init__.py", markers.header("__init__.py").encode())
    members = dict(sorted(members.items()))
    record = [_record_row(path, content) for path, content in members.items()]
    digest = sha256(_csv(record)).hexdigest()[:12]
    name = re.sub(r"[^a-z0-9]+", "_", f"lhp_{pipeline}_{env}_{digest}".lower())
    info = f"{name}-{__version__}.dist-info"
    metadata = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {__version__}\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: lhp {__version__}\n"
        "Root-Is-Purelib: true\nTag: py3-none-any\n",
    }
    for path, text in metadata.items():
        members[path] = text.encode()
        record.append(_record_row(path, members[path]))
    members[f"{info}/RECORD"] = _csv([*record, (f"{info}/RECORD", "", "")])
    return f"{dist_folder(pipeline)}/{name}-{__version__}-py3-none-any.whl", _archive(members)


def _record_row(path: str, content: bytes) -> tuple[str, str, str]:
    digest = urlsafe_b64encode(sha256(content).digest()).rstrip(b"=").decode()
    return path, f"sha256={digest}", str(len(content))


def _csv(rows: list[tuple[str, str, str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _archive(members: Mapping[str, bytes]) -> bytes:
    """Not compressed, because builds of zlib differ in the bytes that they give."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for path, content in members.items():
            entry = ZipInfo(path, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # Unix, on Windows too
            archive.writestr(entry, content)
    return buffer.getvalue()
