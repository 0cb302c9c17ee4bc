"""Data tests, quarantine, test reporting and tags."""

from lhp.diagnostics import Rule

UNEQUAL_KEYS = Rule(
    "VAL-200",
    "Two keys differ in length",
    "'{first}' and '{second}' list different numbers of columns",
    "They are matched by position.",
)
EMPTY_RANGE = Rule(
    "VAL-201",
    "A range holds no value",
    "no value lies between {low} and {high}",
    "Swap min_value and max_value.",
)
NO_RULES = Rule(
    "VAL-210",
    "A quarantine has no rules",
    "{path} holds no expectation, so no row could be quarantined",
    "Add one, or remove the action.",
)
RULE_QUARANTINES = Rule(
    "VAL-211",
    "A quarantine overrides a rule's action",
    "a row that breaks '{name}' is quarantined, although its action is '{action}'",
    "Write `action: drop`, or move the rule to a data_quality action without a quarantine.",
    "warning",
)
SHARED_QUARANTINE = Rule(
    "VAL-069",
    "Two quarantines share their rows",
    "two actions keep the rows of '{source_table}' in {table}, so both would recycle each fix",
    "Give each its own source_table.",
)
MISSING_PROVIDER = Rule(
    "CFG-032",
    "A file for test reporting is missing",
    "{path} does not exist",
    "Paths in lhp.yaml start at the project's root.",
)
BAD_TAG = Rule(
    "CFG-066", "Unity Catalog refuses a tag", "Unity Catalog refuses the tag '{key}'", "{advice}"
)
OTHER_TABLE = Rule(
    "CFG-068",
    "A file of tags names another table",
    "this file describes '{named}', but its tags go to '{table}'",
    "Correct the name, or remove it.",
    "warning",
)
UNUSED_TAGS = Rule(
    "CFG-069",
    "The tags in a schema file are not applied",
    "the tags in {path} are not applied",
    "Name the file in `tags_file` too.",
    "warning",
)
MANY_TAGS = Rule(
    "VAL-220",
    "A table or column has too many tags",
    "{count} tags are more than the {limit} that Unity Catalog allows",
    severity="warning",
)
