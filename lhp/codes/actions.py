"""Faults within one action."""

from lhp.diagnostics import Rule

BAD_TABLE_NAME = Rule(
    "VAL-110", "A table name is not valid", "'{name}' is no table name", "{advice}"
)
UNKNOWN_OPTION = Rule(
    "VAL-111",
    "Databricks refuses an option",
    "Databricks refuses the option {option}",
    "{suggestion}",
    "warning",
)
BAD_COLUMN_RULE = Rule(
    "VAL-011",
    "A line of a schema transform cannot be read",
    "cannot read the column rule '{rule}'",
    "Write `old -> new: TYPE`, `old -> new`, `name: TYPE` or `name`. Back-quote odd source names.",
)
SCD2_COLUMNS = Rule(
    "VAL-112",
    "An SCD 2 schema lacks its history columns",
    "the schema of an SCD type 2 table must list __START_AT and __END_AT",
    "Add both, with the type of sequence_by.",
)
UNKNOWN_METADATA = Rule(
    "VAL-113",
    "An operational metadata column is unknown",
    "lhp.yaml defines no metadata column '{name}', so none is added",
    "{suggestion}",
    "warning",
)
MISSING_DEFINITION = Rule(
    "VAL-114", "A module lacks the function or class", "{path} defines no '{name}'", "{suggestion}"
)
BAD_MODULE_NAME = Rule(
    "VAL-115",
    "A module cannot be imported under its name",
    "Python cannot import {path}",
    "Name the file with letters, digits and underscores, and end it in .py.",
)
DOTTED_IMPORT = Rule(
    "VAL-024",
    "A local import cannot be moved",
    "`import {name}` cannot be kept when the module is copied",
    "Write `from {name} import ...` or `import {name} as ...`.",
)
LOST_IMPORT = Rule(
    "VAL-140",
    "A module imports a file that is not deployed with it",
    "`{statement}` will fail, since lhp copies only what lies in or under {folder}",
    "Move the file there and import it from there, or install it as a library of the pipeline.",
    "warning",
)
BAD_SIGNATURE = Rule(
    "VAL-141",
    "A function cannot take its arguments",
    "'{name}' cannot take the arguments that it is called with",
    "A load gets (spark, parameters), a transform (df, spark, parameters), a snapshot (version).",
    "warning",
)
UNDEFINED_NAME = Rule(
    "VAL-142",
    "A metadata expression uses a name that nothing defines",
    "nothing defines '{name}'",
    "The expression is Python. Write F.{name}, or import the name under `additional_imports`.",
    "warning",
)
IDLE_HANDLER = Rule(
    "VAL-116",
    "A batch handler does nothing",
    "this handler only defines things, so every batch would be dropped",
    "Write the body of the handler, which gets `df` and `batch_id`, or call your function.",
)
EMPTY_SQL = Rule("VAL-117", "A query is empty", "{path} holds no SQL")
SEVERAL_STATEMENTS = Rule(
    "VAL-119",
    "A query holds several statements",
    "a second SQL statement starts here, but Spark takes only one as a query",
    "Keep one SELECT. Write helper views as CTEs, and names with their catalog and schema.",
    "warning",
)
BATCH_FLOW = Rule(
    "VAL-118",
    "A flow into a streaming table is a batch",
    "Databricks refuses a batch flow into a streaming table unless it runs once",
    "Set `once: true`, or remove `readMode: batch`.",
    "warning",
)
