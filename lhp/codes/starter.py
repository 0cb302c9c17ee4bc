"""Starting a project, and looking into one."""

from lhp.diagnostics import Rule

PROJECT_EXISTS = Rule(
    "IO-007",
    "A project already exists",
    "{folder} already holds a project",
    "Run `lhp init` in another folder. `lhp schemas` adds editor support to this one.",
)
BAD_PROJECT_NAME = Rule(
    "CFG-250",
    "A project's name is not usable",
    "a project's name is one line of 1 to {limit} printable characters",
)
UNKNOWN_FLOWGROUP = Rule(
    "CFG-251", "A flowgroup is unknown", "there is no flowgroup '{name}'", "{suggestion}"
)
NO_SUBSTITUTIONS = Rule(
    "CFG-252",
    "An environment has only the built-in tokens",
    "there is no substitutions/{env}.yaml",
    "{suggestion}",
    "warning",
)
