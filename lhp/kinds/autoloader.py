"""Auto Loader's options, from all the places where a load may give them."""

from __future__ import annotations

from lhp.codes import actions
from lhp.diagnostics import suggest
from lhp.kinds import parts
from lhp.kinds.build import Build
from lhp.kinds.columns import ddl

_NAMES = """
    format allowOverwrites backfillInterval cleanSource cleanSource.moveDestination
    cleanSource.retentionDuration includeExistingFiles inferColumnTypes maxBytesPerTrigger
    maxFileAge maxFilesPerTrigger partitionColumns schemaEvolutionMode schemaHints schemaLocation
    useStrictGlobber validateOptions rescuedDataColumn useIncrementalListing useNotifications
    useManagedFileEvents listOnStart fetchParallelism pathRewrites resourceTag region queueUrl
    awsAccessKey awsSecretKey roleArn roleExternalId roleSessionName stsEndpoint resourceGroup
    subscriptionId tenantId clientId clientSecret connectionString queueName projectId client
    clientEmail privateKey privateKeyId subscription
"""
_KNOWN = {f"cloudfiles.{name.lower()}": f"cloudFiles.{name}" for name in _NAMES.split()}
_VALUES = {
    "cloudfiles.format": ("avro", "binaryFile", "csv", "json", "orc", "parquet", "text", "xml"),
    "cloudfiles.schemaevolutionmode": (
        *("addNewColumns", "addNewColumnsWithTypeWidening"),
        *("rescue", "failOnNewColumns", "none"),
    ),
    "cloudfiles.cleansource": ("OFF", "DELETE", "MOVE"),
}
_OLDER_KEYS = {
    "format": "cloudFiles.format",
    "schema_location": "cloudFiles.schemaLocation",
    "schema_infer_column_types": "cloudFiles.inferColumnTypes",
    "max_files_per_trigger": "cloudFiles.maxFilesPerTrigger",
    "schema_evolution_mode": "cloudFiles.schemaEvolutionMode",
    "rescue_data_column": "rescuedDataColumn",
}


def reader_options(build: Build) -> dict[str, str]:
    source = build.spec["source"]
    given: list[tuple[str, str, tuple[str, ...]]] = [("cloudFiles.format", "json", ("format",))]
    given += [(name, source[key], (key,)) for key, name in _OLDER_KEYS.items() if key in source]
    for section in ("format_options", "reader_options", "options"):
        if section in source:
            for name, value in parts.options(build, "source", section).items():
                given.append((name, value, (section, name)))
    # Spark ignores the case of an option's name, so the last spelling wins.
    latest = {name.lower(): (name, value, path) for name, value, path in given}
    prefix = f"{latest['cloudfiles.format'][1]}."
    options = {}
    for folded, (name, value, path) in latest.items():
        if path[0] == "format_options" and not name.startswith(prefix):
            name = prefix + name
        elif folded == "cloudfiles.schemahints":
            value = ddl(build, value, "source", *path)
        elif folded.startswith("cloudfiles."):
            _check(build, name, value, path)
        options[name] = value
    return options


def _check(build: Build, name: str, value: str, path: tuple[str, ...]) -> None:
    folded = name.lower()
    if folded == "cloudfiles.cleansource" and value.upper() != "OFF":
        build.changes_shared("source", *path, what="the files that others load")
    if folded not in _KNOWN and not folded.startswith("cloudfiles.resourcetag."):
        suggestion = suggest(name, _KNOWN.values())
        build.report(actions.UNKNOWN_OPTION, "source", *path, option=name, suggestion=suggestion)
    elif "${" not in value and value.lower() not in map(str.lower, _VALUES.get(folded, [value])):
        option, suggestion = f"{name} = {value}", suggest(value, _VALUES[folded])
        build.report(actions.UNKNOWN_OPTION, "source", *path, option=option, suggestion=suggestion)
