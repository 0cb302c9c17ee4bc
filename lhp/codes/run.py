"""Running pipelines without Databricks."""

from lhp.diagnostics import Rule

NO_SPARK = Rule(
    "RUN-001",
    "Spark is not installed",
    "this command needs Spark, and '{module}' is not installed",
    "Install lhp with its spark extra: pip install 'lhp-compiler[spark]'",
)
NO_JAVA = Rule(
    "RUN-002",
    "Java is not installed",
    "Spark needs Java 17 or later, and {problem}",
    "Install a JDK, and put `java` on PATH or set JAVA_HOME.",
)
NO_JARS = Rule(
    "RUN-003",
    "The engine's jars cannot be downloaded",
    "could not download {packages} from {repository}: {reason}",
    "To use a mirror, name it in ~/.m2/settings.xml or in DEFAULT_ARTIFACT_REPOSITORY.",
)
NO_ENGINE = Rule("RUN-004", "The engine does not answer", "{problem}", "{advice}")
BUSY = Rule(
    "RUN-005",
    "Another run is in progress",
    "another lhp command is changing this project's tables",
    "Wait for it to end.",
)
FAILED = Rule("RUN-006", "Spark or Python code failed", "{what}: {reason}", "{advice}")
EXPECTATION = Rule(
    "RUN-007",
    "A row broke an expectation that fails the run",
    "the expectation '{name}' ({condition}) does not hold for {row}",
    "Correct the row or the rule. No row of this batch was written.",
)
UNSUPPORTED = Rule(
    "RUN-008",
    "A feature exists only on Databricks",
    "{what} cannot run on Apache Spark",
    "{advice}",
)
NO_TABLE = Rule("RUN-009", "A table has no local data", "there is no table {name}", "{advice}")
NO_FILES = Rule(
    "RUN-010",
    "A load finds no files",
    "there are no files to take the columns of {path} from",
    "Put a sample file in {folder}, or give the load a schema or schema hints.",
)
NO_SECRET = Rule(
    "RUN-011",
    "A secret is not in the environment",
    "the secret {scope}/{key} has no value here",
    "Set the environment variable {variable}.",
)
NOT_ALLOWED = Rule(
    "RUN-012",
    "A run would contact another system",
    "this would contact {system}",
    "If that is safe from here, allow it with --allow {kind}.",
)
BAD_SEED = Rule("RUN-013", "A seed cannot be loaded", "the seed {problem}", "{advice}")
BAD_ROWS = Rule("RUN-014", "Rows do not fit their table", "{problem}", "{advice}")
BAD_SETTING = Rule(
    "RUN-015", "An engine setting is not valid", "{name} is not valid: {reason}", "{advice}"
)
NULL = Rule(
    "RUN-016",
    "A value that must be given is NULL",
    "{what} is NULL in {row}",
    "Drop such rows with an expectation. No row of this batch was written.",
)
WRONG_MODE = Rule(
    "RUN-017", "A stream and a batch are mixed up", "{name} reads {found}", "{advice}"
)
NEEDS_REFRESH = Rule(
    "RUN-018",
    "A table cannot go on from its earlier rows",
    "{name} needs a full refresh, since {reason}",
    "Pass --full-refresh.",
)
AMBIGUOUS_TABLE = Rule(
    "RUN-019", "A name fits several local tables", "{name} may be {tables}", "Write its full name."
)
BAD_STORE = Rule(
    "RUN-020",
    "The record of a local table cannot be read",
    "{file} cannot be read: {reason}",
    "To start afresh, delete .lhp/run.",
)
BAD_TEST = Rule("RUN-021", "A unit test does not fit the project", "{problem}", "{advice}")
MISFIT = Rule(
    "RUN-022",
    "A value does not fit the type that its column has had",
    "the table's column '{name}' is of type {type}, which cannot hold that of {row}",
    "Cast the column, or pass --full-refresh.",
)
