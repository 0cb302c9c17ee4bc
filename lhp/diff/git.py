"""Exports a commit to a temporary folder. The work tree and the index are never touched."""

from __future__ import annotations

import os
import posixpath
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from lhp.codes import diff as codes
from lhp.diagnostics import Problem, nearest

_LINK, _SUBMODULE = "120000", "160000"


@dataclass(frozen=True)
class Commit:
    ref: str
    id: str
    top: Path
    """The top of the work tree."""
    modes: Mapping[str, str]
    """The mode of each path in the commit."""
    submodules: Mapping[str, str]

    @classmethod
    def find(cls, folder: Path, ref: str) -> Commit:
        top = Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
        commit = _resolve(top, ref)
        modes, submodules = {}, {}
        for entry in _git(top, "ls-tree", "-r", "-z", commit).split("\0")[:-1]:
            facts, _, path = entry.partition("\t")
            modes[path], _, target = facts.split()
            if modes[path] == _SUBMODULE:
                submodules[path] = target
        return cls(ref, commit, top, modes, submodules)

    def former_path(self, file: Path, is_alike: Callable[[str], bool]) -> str | None:
        """Where the commit has a file that may have moved since, from the repository's top."""
        path = (file.parent.resolve() / file.name).relative_to(self.top.resolve()).as_posix()
        if path in self.modes:
            return path
        gone = [old for old in self.modes if not (self.top / old).exists() and is_alike(old)]
        if len(gone) > 1:
            reason = f"it has no {path}, and any of {', '.join(gone)} may have moved there"
            advice = "Move one project at a time."
            raise Problem(codes.UNREADABLE_COMMIT(None, ref=self.ref, reason=reason, advice=advice))
        return gone[0] if gone else None

    def text(self, path: str) -> str:
        return _git(self.top, "cat-file", "blob", f"{self.id}:{path}")

    def ignores(self, file: Path) -> bool:
        return bool(_git(self.top, "check-ignore", "--", str(file), check=False))

    def has_links(self, folder: str) -> bool:
        return any(self.modes[path] == _LINK for path in self._under(folder))

    def _under(self, folder: str) -> list[str]:
        prefix = posixpath.join(folder, "")
        return [path for path in self.modes if path.startswith(prefix)]

    def export(self, folder: str, destination: Path, without: str = "") -> None:
        """Writes what is under `folder`, but for the subfolder `without`, at the same paths."""
        left_out = set(self._under(without)) if without else set()
        paths = [path for path in self._under(folder) if path not in left_out]
        files = "\0".join(path for path in paths if path not in self.submodules)
        destination.mkdir(parents=True, exist_ok=True)
        # Unlike `git archive`, an index of our own leaves in the files marked export-ignore.
        index = f"{destination}.{self.id}.index"
        env = {"GIT_INDEX_FILE": index, "GIT_LFS_SKIP_SMUDGE": "1"}
        _git(self.top, "-c", "core.splitIndex=false", "read-tree", self.id, env=env)
        checkout = ("checkout-index", "--force", "-z", "--stdin", f"--prefix={destination}/")
        _git(self.top, *checkout, input=files, env=env)
        for path in self.submodules.keys() & paths:
            # One that is not checked out is empty in the work tree too.
            if (self.top / path / ".git").exists():
                Commit.find(self.top / path, self.submodules[path]).export("", destination / path)


def _resolve(top: Path, ref: str) -> str:
    """As in `git diff`, `main...` stands for the commit at which this branch left main."""
    base, dots, tip = ref.partition("...")
    if not dots:
        return _commit(top, ref)
    ends = [_commit(top, end or "HEAD") for end in (base, tip)]
    return _git(top, "merge-base", *ends, check=False).strip() or _refuse(top, ref)


def _commit(top: Path, ref: str) -> str:
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    found = _git(top, *verify, check=False).strip()
    return found if found.isalnum() else _refuse(top, ref)


def _refuse(top: Path, ref: str) -> NoReturn:
    refs = _git(top, "for-each-ref", "--format=%(refname:short)").splitlines()
    remote = f"origin/{ref}" if f"origin/{ref}" in refs else None
    if not remote and _git(top, "rev-parse", "--is-shallow-repository").strip() == "true":
        raise Problem(codes.SHALLOW_CLONE(None, ref=ref))
    match = remote or nearest(ref, refs)
    advice = f"Did you mean '{match}'?" if match else "Name a branch, tag or commit, or fetch it."
    raise Problem(codes.UNKNOWN_REF(None, ref=ref, advice=advice))


def _git(
    folder: Path, *arguments: str, input: str = "", env: Mapping[str, str] = {}, check: bool = True
) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={**os.environ, **env},
            input=os.fsencode(input),
            capture_output=True,
        )
    except OSError as error:
        raise Problem(codes.GIT_FAILED(None, reason=error.strerror)) from None
    if check and done.returncode:
        reason = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        raise Problem(codes.GIT_FAILED(None, reason=reason))
    return os.fsdecode(done.stdout)
