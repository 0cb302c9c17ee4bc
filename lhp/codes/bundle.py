"""The bundle: pipeline settings, jobs and the platform's limits."""

from lhp.diagnostics import Rule

NO_NAMESPACE = Rule(
    "CFG-026",
    "A pipeline has no catalog or schema",
    "the pipeline '{pipeline}' has no {key}",
    "Set it under project_defaults in {file}, or pass --no-bundle.",
)
UNUSED_SETTINGS = Rule(
    "CFG-130",
    "Settings name a pipeline or job that does not exist",
    "there is no {what} '{name}', so these settings have no effect",
    "{suggestion}",
    "warning",
)
REFUSED_SETTING = Rule("CFG-131", "Databricks refuses a setting", "{reason}", "{advice}", "warning")
BAD_KEY = Rule(
    "CFG-132",
    "A job cannot refer to a resource",
    "a job cannot refer to the resource key '{key}'",
    "A key starts with a letter, ends with a letter or digit, and holds at most 100 letters,"
    " digits, '-' and '_'. Renaming a deployed pipeline drops its tables, so pass --no-job.",
)
NOT_INCLUDED = Rule(
    "CFG-133",
    "The bundle does not include the generated resources",
    "no pattern under `include` matches resources/lhp/*.yml",
    "Add that line. In a bundle, ** matches one folder level only.",
    "warning",
)
UNKNOWN_TARGET = Rule(
    "CFG-134",
    "The bundle has no target for the environment",
    "the bundle has no target '{env}'",
    "An environment is deployed by the target of the same name.",
    "warning",
)
OUTSIDE_BUNDLE = Rule(
    "CFG-135",
    "The output folder is outside the bundle",
    "{folder} is outside the bundle, so a deploy would not upload it",
    "Choose a folder in the project, or pass --no-bundle.",
)
PLATFORM_LIMIT = Rule(
    "CFG-136",
    "A limit of the platform is passed",
    "{owner} has {count} {what}, and Databricks allows {limit}",
    "{advice}",
    "warning",
)
JOB_MISSING = Rule(
    "VAL-002",
    "Only some flowgroups name a job",
    "this flowgroup has no job_name, though others have one",
    "Give every flowgroup a job_name, or none.",
)
SPLIT_PIPELINE = Rule(
    "CFG-137",
    "A pipeline is in two jobs",
    "the pipeline '{pipeline}' is in the jobs '{first}' and '{second}'",
    "A job runs a whole pipeline, so give its flowgroups one job_name.",
)
JOB_CYCLE = Rule(
    "CFG-138",
    "The tasks of a job would wait on each other",
    "these would wait on each other: {path}",
    "Move a pipeline to another job, or write a job for each environment with --env.",
)
