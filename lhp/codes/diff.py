"""Comparing with another commit, and the jobs that teams write themselves."""

from lhp.diagnostics import Rule

GIT_FAILED = Rule(
    "DIF-001",
    "Git cannot give the project's history",
    "git failed: {reason}",
    "Comparing with a commit needs git, and a project inside a repository.",
)
UNKNOWN_REF = Rule(
    "DIF-002",
    "A git ref is unknown",
    "'{ref}' is no commit in this repository",
    "{advice}",
)
SHALLOW_CLONE = Rule(
    "DIF-003",
    "A shallow clone lacks the commit",
    "'{ref}' is no commit in this shallow clone",
    "Run `git fetch --unshallow origin` and fetch its branch. On GitHub Actions, give"
    " actions/checkout `fetch-depth: 0`.",
)
UNREADABLE_COMMIT = Rule(
    "DIF-004",
    "The project cannot be read at the other commit",
    "the project cannot be read at '{ref}': {reason}",
    "{advice}",
)
REVERSED_EDGE = Rule(
    "DEP-300",
    "A job of your own runs a pipeline before one that feeds it",
    "the job '{job}' runs the pipeline '{child}' before '{parent}', which feeds it{through}",
    "{advice}",
)
MISSING_EDGE = Rule(
    "DEP-301",
    "A job of your own does not wait for a pipeline that feeds another",
    "the job '{job}' runs the pipeline '{child}' without waiting for '{parent}', which feeds"
    " it{through}",
    "{advice}",
    "warning",
)
PIPELINE_GONE = Rule(
    "DEP-302",
    "A job of your own runs a pipeline that does not exist",
    "the job '{job}' runs the pipeline resource '{key}', which does not exist",
    "{advice}",
)
