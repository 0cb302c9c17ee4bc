"""Sandbox mode."""

from lhp.diagnostics import Rule

NO_PROFILE = Rule(
    "IO-025",
    "A sandbox has no profile",
    "there is no .lhp/profile.yaml",
    "Create it, such as with: sandbox: {{namespace: me, pipelines: [bronze_*]}}",
)
NOT_ALLOWED = Rule(
    "CFG-065", "An environment allows no sandbox", "a sandbox may not run in '{env}'"
)
NO_MATCH = Rule(
    "VAL-064",
    "A sandbox's pattern matches no pipeline",
    "'{pattern}' matches no pipeline",
    "{suggestion}",
)
MIXED_WRITERS = Rule(
    "VAL-065",
    "A sandbox's table has writers outside it",
    "the sandbox's copy of {table} will lack the rows from the pipeline '{pipeline}'",
    "Add that pipeline to the profile.",
    "warning",
)
SHARED_READ = Rule(
    "VAL-066",
    "A sandbox reads the shared copy of its own table",
    "this read of {table} cannot be renamed, so it sees the shared table",
    "Write the name as one string, or pass it whole in `parameters`.",
    "warning",
)
SHARED_WRITE = Rule(
    "VAL-130",
    "A sandbox would change shared data",
    "in a sandbox, this could change {what}",
    "{advice}",
)
OUTSIDE_WRITE = Rule(
    "VAL-131",
    "A sandbox writes to another system",
    "the sink '{name}' writes to the same place in a sandbox",
    "Point it elsewhere with a token, or leave its pipeline out of the profile.",
    "warning",
)
