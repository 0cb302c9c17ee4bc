"""Event logs, monitoring and wheels."""

from lhp.diagnostics import Rule

MONITORING_NEEDS = Rule(
    "CFG-200",
    "Monitoring lacks a setting",
    "monitoring needs {what}",
    "{advice} Or set `enabled: false` under monitoring.",
)
NOTHING_TO_MONITOR = Rule(
    "CFG-201",
    "No pipeline publishes an event log",
    "no pipeline publishes an event log, so monitoring is left out",
    "Remove `event_log: false` from the pipeline configuration.",
    "warning",
)
BUNDLE_VALUE = Rule(
    "CFG-202",
    "Monitoring's code would hold a value that only the bundle knows",
    "monitoring's code would hold '{text}', and a bundle fills in no code",
    "Use a token from substitutions/ instead.",
)
MONITORING_KEY = Rule(
    "CFG-203",
    "The monitoring job cannot refer to its pipeline",
    "a job cannot refer to the resource key '{key}'",
    "Set monitoring.pipeline_name to a name that starts with a letter and holds at most 91"
    " letters, digits, '-' and '_'.",
)
LOG_ELSEWHERE = Rule(
    "CFG-204",
    "A monitoring view looks for the gathered log in the wrong schema",
    "in the monitoring pipeline, '{name}' means {meant}",
    "Write {table}, or give the pipeline that catalog and schema.",
    "warning",
)
IDLE_ALIAS = Rule(
    "CFG-205",
    "Settings name a monitoring pipeline that does not exist",
    "lhp.yaml has no monitoring, so these settings have no effect",
    "Add a `monitoring` block, or remove this document.",
    "warning",
)
ALIAS_AND_NAME = Rule(
    "VAL-010",
    "The monitoring pipeline is configured twice",
    "'{alias}' and '{name}' are the same pipeline",
    "Keep one of the two documents.",
)
NO_VOLUME = Rule(
    "CFG-061",
    "Wheels have no volume to be uploaded to",
    "the pipeline '{pipeline}' is a wheel, and wheel.artifact_volume {fault}",
    "In lhp.yaml, set it to /Volumes/<catalog>/<schema>/<volume>, or use `packaging: source`.",
)
NO_WHEEL_FILE = Rule(
    "IO-022", "A wheel is missing", "there is no file {path}", "`lhp generate` builds the wheels."
)
NOT_A_WHEEL = Rule(
    "IO-023",
    "A path is not a wheel",
    "{path} is not a .whl file",
    "Give a wheel's path, or a pipeline's name with --env.",
)
BROKEN_WHEEL = Rule(
    "IO-024", "A wheel is damaged", "cannot read {path}: {reason}", "Run `lhp generate` again."
)
WHICH_WHEEL = Rule(
    "GEN-001",
    "A pipeline has no wheel, or several",
    "the pipeline '{pipeline}' has {count} wheels in {folder}",
    "{suggestion} `lhp generate -e {env}` builds one for each pipeline with `packaging: wheel`.",
)
