"""What feeds what, and rules that span actions."""

from lhp.diagnostics import Rule

_DECLARE = "List what it reads under `depends_on` on the action (even as []), or pass --no-job."

CYCLE = Rule(
    "DEP-001",
    "Dependencies form a cycle",
    "dependency cycle: {path}",
    "Each arrow leads from a dataset to one that reads it. Remove one of the reads.",
)
RUNTIME_NAME = Rule(
    "DEP-002",
    "A table name is known only at run time",
    "the table in `{expression}` is known only at run time",
    _DECLARE,
    "warning",
)
UNPARSED = Rule(
    "DEP-003",
    "Code does not parse, so its reads are unknown",
    "cannot tell what this reads: {expression}",
    _DECLARE,
    "warning",
)
PIPELINE_CYCLE = Rule(
    "DEP-101",
    "Pipelines wait on each other",
    "pipelines wait on each other, though their tables do not: {path}",
    "Move one of these tables to another pipeline, or pass --no-job.",
    "warning",
)
AMBIGUOUS_TABLE = Rule(
    "DEP-102",
    "A short name fits several tables",
    "'{name}' could be {tables}",
    "Write the full name.",
    "warning",
)
UNKNOWN_VIEW = Rule(
    "DEP-103", "No action produces a view", "no action produces '{name}'", "{suggestion}"
)
FOREIGN_VIEW = Rule(
    "DEP-104",
    "A view or private table is read from another pipeline",
    "'{name}' exists only inside the pipeline '{owner}'",
    "Only a published table crosses pipelines. Write one in '{owner}' and read that.",
)
LIKELY_SLIP = Rule(
    "DEP-105",
    "An unknown name is close to a known one",
    "no action produces '{name}', so it counts as a table outside the project",
    "Did you mean '{match}'?",
    "warning",
)
UNKNOWN_PIPELINE = Rule(
    "DEP-106", "A pipeline is unknown", "there is no pipeline '{name}'", "{suggestion}"
)
TWICE = Rule("VAL-009", "Two things have one name", "{what} '{name}' is defined twice", "{advice}")
CASE_ONLY = Rule(
    "VAL-120",
    "Two names differ only in case",
    "the {what}s '{name}' and '{other}' differ only in case",
    "Their files would collide on macOS and Windows. Rename one.",
)
NO_CREATOR = Rule(
    "VAL-121",
    "No action creates a table",
    "no action in the pipeline '{pipeline}' creates {table}",
    "Set `create_table: true` on one of its writes.",
)
WRITERS_DISAGREE = Rule(
    "VAL-122", "Writers of one table disagree", "the writers of {table} {how}", "{advice}"
)
SHARED_FLOW_NAME = Rule(
    "VAL-123",
    "Flows into different tables share a name",
    "two flows in the pipeline '{pipeline}' are named '{name}'",
    "Flow names must differ within a pipeline. Rename an action, or set `flow_name`.",
    "warning",
)
STREAM_AS_BATCH = Rule(
    "VAL-124",
    "A stream is read as a batch",
    "'{name}' is a stream, but it is read as a batch",
    "{advice}",
    "warning",
)
BATCH_AS_STREAM = Rule(
    "VAL-125",
    "A batch is read as a stream",
    "'{name}' is a batch, but it is read as a stream",
    "{advice}",
    "warning",
)
CHANGING_SOURCE = Rule(
    "VAL-126",
    "A stream reads a table whose rows change",
    "{table} is {what}, so a plain stream over it fails at the first change",
    "{advice}",
    "warning",
)
