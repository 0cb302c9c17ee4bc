"""How a problem is declared and raised. The wording of each lives in `lhp.codes`."""

from __future__ import annotations

from collections.abc import Iterable

from lhp.model import Diagnostic, Note, Origin, Record, Severity


class Rule(Record, frozen=True):
    """One kind of problem. Calling it fills in the message and the hint."""

    code: str
    title: str
    message: str
    hint: str = ""
    severity: Severity = "error"

    def __call__(
        self, origin: Origin | None, notes: Iterable[Note] = (), /, **words: object
    ) -> Diagnostic:
        message, hint = self.message.format(**words), self.hint.format(**words).strip()
        return Diagnostic(f"LHP-{self.code}", self.severity, message, hint, origin, tuple(notes))


class Problem(Exception):
    """Ends one piece of work, such as an action or a file, so that the rest can go on."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(f"{d.code}: {d.message}" for d in self.diagnostics)


class collecting:
    """Within it, a `Problem` adds its diagnostics to a list and ends only the block."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        self.diagnostics = diagnostics

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Problem):
            self.diagnostics += error.diagnostics
        return isinstance(error, Problem)


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.75) -> str | None:
    """The choice that `word` is most likely a slip for."""
    from difflib import get_close_matches

    folded = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), folded, n=1, cutoff=cutoff)
    # In a short word, two swapped letters are too large a share for difflib.
    letters = sorted(word.lower())
    matches = matches or [c for c in folded if len(c) == len(word) and sorted(c) == letters]
    return folded[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or all of them if they are few."""
    choices = sorted(choices)
    if match := nearest(word, choices, cutoff=0.7):
        return f"Did you mean '{match}'?"
    return f"Choose from: {', '.join(choices)}." if 0 < len(choices) <= 12 else ""
