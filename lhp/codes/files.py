"""Reading and writing files."""

from lhp.diagnostics import Rule

NOT_FOUND = Rule("IO-001", "A file is missing", "there is no file {path}", "{suggestion}")
UNREADABLE = Rule("IO-101", "A file cannot be read", "cannot read {path}: {reason}")
NOT_UTF8 = Rule(
    "IO-102",
    "A file is not UTF-8 text",
    "{path} is not UTF-8 text",
    "Save it as UTF-8. UTF-16 and Windows code pages are not read.",
)
PAST_LIMIT = Rule("IO-103", "Input is past a limit", "{what} is past the limit of {limit}")
HAND_WRITTEN = Rule(
    "IO-104",
    "Output would replace a file that lhp did not write",
    "{path} was not generated, so it is not overwritten",
    "Move or delete the file, or rename what generates it.",
)
UNWRITABLE = Rule(
    "IO-105",
    "A file cannot be written",
    "cannot write {path}: {reason}",
    "Every file is whole. Run the command again once the cause is gone.",
)
NO_PROJECT = Rule(
    "CFG-011",
    "No project was found",
    "there is no lhp.yaml in {folder} or above it",
    "Run `lhp init NAME` to start a project here.",
)
BAD_YAML = Rule("CFG-009", "A file is not valid YAML", "invalid YAML: {reason}", "{advice}")
DUPLICATE_KEY = Rule(
    "CFG-101", "A key is given twice", "'{key}' is given twice", "Keep one of the two."
)
ONE_DOCUMENT = Rule(
    "CFG-102",
    "A file holds more than one document",
    "this file must hold one YAML document",
    "Remove the `---` line, or move the rest to a file of its own.",
)
BAD_PYTHON = Rule("IO-003", "Python does not parse", "invalid Python: {reason}")
NOTHING_FOUND = Rule(
    "CFG-103",
    "A pattern matches no file",
    "{pattern} matches no flowgroup file",
    "Patterns under `include` are relative to pipelines/.",
    "warning",
)
EMPTY_PROJECT = Rule(
    "CFG-104",
    "The project has no flowgroups",
    "there are no flowgroups",
    "Add a YAML file under pipelines/, or check `include` in lhp.yaml.",
)
