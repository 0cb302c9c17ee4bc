"""Table configs, and selectors."""

from lhp.diagnostics import Rule

DECLARE = "If the logic is right, declare its parents as a list under `depends_on`, even as []."

NO_TABLES = Rule(
    "TBL-001",
    "A table config has no tables",
    "{file} defines no table",
    "Add a layer, such as `bronze:`, with a `tables` mapping.",
)
UNKNOWN_SYSTEM = Rule(
    "TBL-002", "A source names no system", "there is no system '{name}'", "{suggestion}"
)
UNKNOWN_PARENT = Rule(
    "TBL-003",
    "A name under depends_on matches no table",
    "{table} depends on '{name}', which matches no table",
    "{suggestion}",
)
AUTO_WITHOUT_LOGIC = Rule(
    "TBL-004",
    "`depends_on: auto` has no logic file to read",
    "`depends_on: auto` needs a logic file, and {table} has a source",
    "Remove `depends_on`, or list the parents.",
)
LOGIC_TYPE = Rule(
    "TBL-005",
    "A logic file is neither SQL nor Python",
    "{path} is neither a .sql nor a .py file",
)
UNLISTED_PARENT = Rule(
    "TBL-006",
    "Logic reads a table that depends_on leaves out",
    "{table} reads {parent} but does not wait for it",
    "Add it to `depends_on`, or set `depends_on: auto`. Left out, `depends_on` means no parents.",
    "warning",
)
NO_RESULT = Rule(
    "TBL-007",
    "Python logic leaves no result",
    "{path} does not assign `result`",
    "Leave the table's DataFrame in a module-level variable of that name.",
)
NOT_IN_LAKEFLOW = Rule(
    "TBL-008",
    "A setting of a table config has no equal in Lakeflow",
    "{table}: Lakeflow has no equal of {what}",
    "{advice}",
)
UNGUARDED_SNAPSHOT = Rule(
    "TBL-009",
    "A snapshot is applied however much it lacks",
    "{table}: Lakeflow applies every snapshot, even an empty one, and deletes the keys it lacks",
    "Accept that with `snapshot_max_missing_ratio: 1` and `snapshot_allow_empty: true`.",
    "warning",
)
LOCAL_PATH = Rule(
    "TBL-010",
    "A system's path exists only on this machine",
    "'{path}' is a relative path, which a pipeline on Databricks cannot read",
    "Give a path under /Volumes or in cloud storage before you deploy.",
    "warning",
)
UNCHECKED_LOGIC = Rule(
    "TBL-011",
    "Logic whose parents are listed does not parse",
    "this SQL may be wrong: {expression}",
    "The order comes from `depends_on`, so it holds if Spark accepts the query.",
    "warning",
)
NO_MATCH = Rule(
    "DEP-200", "A selector matches nothing", "'{selector}' matches nothing", "{suggestion}"
)
AMBIGUOUS_SELECTOR = Rule(
    "DEP-201",
    "A selector's short name fits several nodes",
    "'{selector}' could be {names}",
    "Write the full name, or '*.{selector}' for all of them.",
)
BAD_SELECTOR = Rule(
    "DEP-202", "A selector is not understood", "'{selector}' is no valid selector", "{suggestion}"
)
EMPTY_SELECTION = Rule(
    "DEP-203",
    "A selection is empty",
    "each part of the selection matches, but together they leave nothing",
    "--tag narrows --select, and a comma beside an operator means 'and'.",
)
