"""Keys and values that do not fit their schema."""

from lhp.diagnostics import Rule

MISSING_KEY = Rule("VAL-001", "A required key is missing", "'{key}' is missing", "{advice}")
MISTYPED_KEY = Rule(
    "VAL-101", "A key is misspelt", "unknown key '{key}'", "Did you mean '{match}'?"
)
MISPLACED_KEY = Rule(
    "VAL-102", "A setting has no effect where it is", "'{key}' has no effect here", "{advice}"
)
UNKNOWN_KEY = Rule(
    "VAL-103",
    "A key is unknown",
    "unknown key '{key}'",
    "Remove it or make it a comment.",
    "warning",
)
BAD_CHOICE = Rule(
    "VAL-006", "A value is not one of the choices", "'{value}' is no valid {key}", "{suggestion}"
)
WRONG_TYPE = Rule("VAL-008", "A value has the wrong type", "'{key}' must be {wanted}, not {found}")
BAD_VALUE = Rule("VAL-104", "A value is not allowed", "'{value}' is no valid {key}", "{advice}")
NOT_A_LIST = Rule(
    "VAL-108",
    "A list lacks its brackets",
    "'{key}' would be the one name '{value}'",
    "Write a list: [{value}]",
)
ONE_OF = Rule("VAL-105", "One of several keys is needed", "one of {keys} is needed")
CONFLICT = Rule(
    "VAL-106", "Settings contradict each other", "{first} contradicts {second}", "{advice}"
)
IGNORED = Rule("VAL-107", "A setting is ignored", "'{key}' is ignored", "{advice}", "warning")
