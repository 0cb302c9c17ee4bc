"""Tokens, secrets, variables, templates, presets and blueprints."""

from lhp.diagnostics import Rule

UNRESOLVED_TOKEN = Rule(
    "CFG-010",
    "A token has no value",
    "{token} has no value",
    "{suggestion} Tokens are defined in {file}.",
)
UNRESOLVED_VARIABLE = Rule(
    "CFG-110",
    "A variable has no value",
    "{token} has no value",
    "Define it under `variables`, or as a parameter of the blueprint.",
)
UNFILLED_VARIABLE = Rule(
    "CFG-109",
    "A variable does not reach a query",
    "%{{{name}}} stays as it is in this query",
    "Variables are filled into the flowgroup's own YAML, and not into its template or SQL files.",
    "warning",
)
TOKEN_CYCLE = Rule(
    "CFG-111", "Tokens or variables form a cycle", "values refer to each other: {path}"
)
NOT_TEXT = Rule(
    "CFG-112",
    "A list or mapping is used as text",
    "{token} is a list or a mapping, so it cannot stand inside text",
    "Pick one entry, as in ${{name[key]}}.",
)
NO_ENVIRONMENT = Rule(
    "CFG-113",
    "An environment is unknown",
    "there is no substitutions/{env}.yaml",
    "{suggestion}",
)
NO_ENVIRONMENT_BLOCK = Rule(
    "CFG-114",
    "A substitutions file is for another environment",
    "{file} has the key '{found}', but no block named '{env}'",
    "Put the tokens under `{env}:`.",
)
BAD_SECRET = Rule(
    "CFG-008",
    "A secret reference is incomplete",
    "{token} names no scope and key",
    "Write ${{secret:scope/key}}, or set secrets.default_scope in the substitutions.",
)
EXPOSED_SECRET = Rule(
    "CFG-070",
    "A secret would become readable",
    "a secret may not be used in '{key}', where others could read it",
    "Secrets belong in connection settings, options, parameters, SQL and Python.",
)
UNKNOWN_TEMPLATE = Rule(
    "CFG-027", "A template is unknown", "there is no template '{name}'", "{suggestion}"
)
UNKNOWN_PRESET = Rule(
    "CFG-115", "A preset is unknown", "there is no preset '{name}'", "{suggestion}"
)
UNKNOWN_BLUEPRINT = Rule(
    "VAL-041", "A blueprint is unknown", "there is no blueprint '{name}'", "{suggestion}"
)
DEFINED_TWICE = Rule(
    "CFG-116", "A name is defined twice", "{what} '{name}' is defined twice", "Rename one of them."
)
PRESET_CYCLE = Rule("CFG-117", "Presets extend each other", "presets extend each other: {path}")
MISSING_PARAMETER = Rule(
    "CFG-012", "A required parameter is missing", "{owner} needs the parameter '{name}'"
)
UNKNOWN_PARAMETER = Rule(
    "CFG-118", "A parameter is unknown", "{owner} has no parameter '{name}'", "{suggestion}"
)
UNUSED_PARAMETER = Rule(
    "CFG-119",
    "A parameter has no effect",
    "{owner} neither declares nor uses the parameter '{name}'",
    "Remove it.",
    "warning",
)
BAD_TEMPLATE = Rule("CFG-071", "A template cannot be rendered", "{reason}", "{suggestion}")
