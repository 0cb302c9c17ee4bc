"""What a comparison gives."""

from __future__ import annotations

from dataclasses import dataclass

from lhp.diff.effects import Effect
from lhp.model import Diagnostic


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    former: bool = False
    """Whether it is a place in the other commit, as for something that was removed."""
    label: str = ""


@dataclass(frozen=True)
class Change:
    summary: str
    effect: Effect
    pipeline: str = ""
    table: str = ""
    """Empty for a change to a whole pipeline or job."""
    places: tuple[Place, ...] = ()
    """Where it is written, then the uses and tokens through which it arrives."""
    downstream: tuple[str, ...] = ()
    new_pipeline: str = ""
    """Where the table goes, if it leaves its pipeline."""
    new_table: str = ""


@dataclass(frozen=True)
class Report:
    ref: str
    commit: str
    changes: list[Change]
    """The gravest first."""
    problems: list[Diagnostic]
    """What is wrong in the work tree without hiding a change, such as a read that is unknown."""
