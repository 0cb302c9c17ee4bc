"""Times lhp's commands and Python API, whole process, and a peer's beside them.

python benchmarks/compiler.py --project PATH --peer "/other/venv/bin/lhp"
python benchmarks/compiler.py --shape medallion --shape chain --flowgroups 12 3000
"""

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import projects

CONFIG = "-pc config/pipeline_config.yaml"
API = (
    "from pathlib import Path; from lhp.compile import Options, compile_project, write; "
    "result = compile_project(Path(), Options()); result.ok and write(Path(), result.plan)"
)


@dataclass(frozen=True)
class Work:
    command: str
    edit: tuple[str, str] | None = None
    """It follows a `generate`, and this replacement in one flowgroup."""
    peer_has_it: bool = True


RENAME = (r"(name: write_\w+)", r"\1x")
ADD_COLUMN = (r"(?m)^( +SELECT)\b", r"\1 1 AS one,")
WORK = {
    "generate": Work(f"generate -e dev {CONFIG}"),
    "one-edit": Work(f"generate -e dev {CONFIG}", RENAME),
    "one-query-edit": Work(f"generate -e dev {CONFIG}", ADD_COLUMN),
    "validate": Work(f"validate -e dev {CONFIG}"),
    "dag": Work("dag"),
    "diff": Work("diff -e dev", RENAME, peer_has_it=False),
    "diff-against": Work("diff -e dev --against HEAD", RENAME, peer_has_it=False),
    "graph": Work("graph -e dev --format html", peer_has_it=False),
    "list": Work("list templates"),
    "substitutions": Work("substitutions -e dev"),
    "api": Work("", peer_has_it=False),
}


def clean(root: Path) -> None:
    for folder in ("generated", "resources/lhp", ".lhp"):
        shutil.rmtree(root / folder, ignore_errors=True)


def edit_one_flowgroup(root: Path, pattern: str, replacement: str) -> None:
    for file in sorted((root / "pipelines").rglob("*.yaml")):
        text, count = re.subn(pattern, replacement, file.read_text(), count=1)
        if count:
            file.write_text(text)
            return


def run(command: list[str], root: Path) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=root, stdout=quiet, stderr=quiet, start_new_session=True)


def seconds(command: list[str], root: Path, exit_code: int) -> float:
    start = time.perf_counter()
    if (actual := run(command, root).wait()) != exit_code:
        sys.exit(f"{shlex.join(command)} exited with {actual}")
    return time.perf_counter() - start


def peak_megabytes(command: list[str], root: Path) -> float:
    """The largest sum of proportional set sizes over the command's processes. Linux only."""
    child, peak = run(command, root), 0
    waiter = threading.Thread(target=child.wait)
    waiter.start()
    while waiter.is_alive():
        total = 0
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, IndexError):
                if os.getsid(int(pid)) == child.pid:
                    total += int(
                        Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
                    )
        peak = max(peak, total)
        waiter.join(0.02)
    return peak / 1024


def measure(tool: list[str], name: str, root: Path, repeats: int, exit_code: int) -> list[float]:
    if name == "memory":
        clean(root)
        return [peak_megabytes(tool + WORK["generate"].command.split(), root)]
    work = WORK[name]
    command = tool + work.command.split() if work.command else [sys.executable, "-c", API]
    if work.edit:
        clean(root)
        run(tool + WORK["generate"].command.split(), root).wait()
    times = []
    for _ in range(repeats):
        edit_one_flowgroup(root, *work.edit) if work.edit else clean(root)
        times.append(
            seconds(command, root, 0 if name in ("list", "substitutions", "api") else exit_code)
        )
    return times


def compare(title: str, root: Path, options: argparse.Namespace) -> None:
    clean(root)
    identity = "-c user.name=bench -c user.email=bench@example.invalid"
    for command in ("git init -q", "git add -A", f"git {identity} commit -qm start"):
        subprocess.run(command.split(), cwd=root, check=True)
    exit_code = int(title.startswith("errors"))
    for name in options.work or [*WORK, "memory"]:
        unit = "MB" if name == "memory" else "s"
        has_peer = options.peer and not exit_code and (name == "memory" or WORK[name].peer_has_it)
        ours, theirs = [], []
        # They take turns, since a machine's speed drifts.
        for _ in range(options.peer_repeats if has_peer else 1):
            ours += measure(options.lhp, name, root, options.repeats, exit_code)
            theirs += measure(options.peer, name, root, 1, 0) if has_peer else []
        own, other = statistics.median(ours), statistics.median(theirs or [0])
        cells = [title, name, f"{own:.2f} {unit}"]
        cells += [f"{other:.2f} {unit}", f"{other / own:.1f}"] if theirs else ["", ""]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--project", type=Path, help="a bundle project of your own; it is copied")
    parser.add_argument("--shape", action="append", choices=projects.SHAPES)
    parser.add_argument("--flowgroups", type=int, nargs="+", default=[3000])
    parser.add_argument("--work", action="append", choices=[*WORK, "memory"])
    parser.add_argument("--lhp", type=shlex.split, default=[sys.executable, "-m", "lhp"])
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--repeats", type=int, default=3, help="for each run of the peer")
    parser.add_argument("--peer-repeats", type=int, default=3)
    options = parser.parse_args()
    print("| Project | Work | lhp | Peer | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        if options.project:
            ignore = shutil.ignore_patterns(".git")
            root = shutil.copytree(options.project, Path(scratch, "own"), ignore=ignore)
            compare(options.project.name, root, options)
        for shape in options.shape or ([] if options.project else projects.SHAPES):
            for count in options.flowgroups:
                projects.make(root := Path(scratch, f"{shape}{count}"), shape, count)
                compare(f"{shape}, {count:,}", root, options)


if __name__ == "__main__":
    main()
