"""What a change to each setting does to a stream. One that is not listed cannot be judged."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lhp.diff import effects
from lhp.diff.effects import Effect
from lhp.diff.sql import words
from lhp.diff.trace import Detail, digest


def _any(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns.split()), re.I)


# Rate limits, credentials, how files are found, and what to do about changes in the source.
_HARMLESS_OPTIONS = _any(r"""
    (cloudFiles\.)?(max|min)(Files|Bytes|Offsets|Records)PerTrigger maxTriggerDelay minPartitions
    cloudFiles\.(backfillInterval|useNotifications|useManagedFileEvents|useIncrementalListing)
    cloudFiles\.(listOnStart|fetchParallelism|validateOptions|schemaEvolutionMode|resourceTag.*)
    cloudFiles\.(aws\w+Key|role\w+|stsEndpoint|client\w*|privateKey\w*|tenantId|connectionString)
    databricks\.serviceCredential kafka\.(sasl|ssl|security)\..+ kafka\..+\.ms kafkaConsumer\..+
    kafka\.(batch\.size|compression\.type|acks|retries|client\.id|max\.poll\.records)
    failOnDataLoss skipChangeCommits ignoreChanges ignoreDeletes ignore(Corrupt|Missing)Files
    user password driver fetchsize numPartitions queryTimeout mergeSchema optimizeWrite
""")
_START_OPTIONS = _any(r"starting\w+ cloudFiles\.includeExistingFiles")
_PLACE_OPTIONS = _any(r"""
    cloudFiles\.format readChangeFeed kafka\.bootstrap\.servers subscribe subscribePattern assign
    url dbtable query topic tableName path
""")
_HARMLESS_CONFIGURATION = _any(r"""
    pipelines\.(trigger\.interval|\w+RetryAttempts|clusterShutdown\.delay|numStreamRetryAttempts)
    pipelines\.(maxConcurrentFlows|enzyme\..+|autoOptimize\..+) spark\.(driver|executor)\..+
    spark\.sql\.(adaptive\..+|autoBroadcastJoinThreshold|files\.maxPartitionBytes)
    spark\.databricks\.(delta\.(optimizeWrite|autoCompact|autoOptimize)|io\.cache|adaptive).*
""")
_DELICATE_PROPERTIES = _any(r"""
    delta\.(columnMapping\..+|appendOnly|\w+RetentionDuration) pipelines\.pipelineId
""")
_HARMLESS_FOR_PIPELINES = _any("""
    name packaging serverless continuous photon development channel edition tags clusters event_log
    notifications permissions run_as lifecycle restart_window trigger allow_duplicate_names
    cascade_on_destroy budget_policy_id usage_policy_id
""")
_PIPELINE = {"storage": effects.PIPELINE_RECREATED, "catalog": effects.OTHER_CATALOG}

# The label, effect and YAML key of each argument of a table or flow.
_ARGUMENTS = {
    "comment": ("the comment", effects.HARMLESS, "comment"),
    "row_filter": ("the row filter", effects.HARMLESS, "row_filter"),
    "cluster_by": ("the clustering", effects.HARMLESS, "cluster_columns"),
    "cluster_by_auto": ("the clustering", effects.HARMLESS, "cluster_by_auto"),
    "refresh_policy": ("the refresh policy", effects.HARMLESS, "refresh_policy"),
    "partition_cols": ("the partitioning", effects.OTHER_LAYOUT, "partition_columns"),
    "path": ("the storage path", effects.TABLE_RELOCATED, "path"),
    "keys": ("the CDC key", effects.OTHER_ROWS, "keys"),
    "sequence_by": ("the sequence", effects.OTHER_ROWS, "sequence_by"),
    "stored_as_scd_type": ("the SCD type", effects.OTHER_ROWS, "scd_type"),
}
_RULES_FOR_ROWS = _any(r"""
    once mode replace_using system_sequence_by columns_to_update
    track_history\w+ ignore_null_updates\w* apply_as_\w+
""")


def option_details(options: Mapping[str, str], owner: object) -> Iterator[Detail]:
    """The options of a reader or writer, but for those that say where it reads or writes."""
    for name, value in options.items():
        folded, value = name.lower(), _flag(value)
        effect, if_removed = effects.UNJUDGED, None
        if folded == "cloudfiles.cleansource":
            effect = effects.HARMLESS if value.upper() == "OFF" else effects.DELETES_FILES
            if_removed = effects.HARMLESS
        elif _HARMLESS_OPTIONS.fullmatch(name):
            effect = effects.HARMLESS
        elif _START_OPTIONS.fullmatch(name):
            effect = effects.NEXT_REFRESH_ONLY
        if not _PLACE_OPTIONS.fullmatch(name):
            yield Detail(f"the option '{name}'", effect, digest(owner, value), name, if_removed)


def place_options(options: Mapping[str, str]) -> dict[str, str]:
    chosen = {k.lower(): _flag(v) for k, v in options.items() if _PLACE_OPTIONS.fullmatch(k)}
    lists = chosen.keys() & {"subscribe", "kafka.bootstrap.servers"}
    chosen |= {key: ",".join(sorted(map(str.strip, chosen[key].split(",")))) for key in lists}
    chosen |= {key: chosen[key].lower() for key in chosen.keys() & {"cloudfiles.format"}}
    return {key: value for key, value in chosen.items() if value != "false"}


def _flag(value: str) -> str:
    return value.lower() if value.lower() in ("true", "false") else value


def argument_details(arguments: Mapping[str, Any]) -> Iterator[Detail]:
    """The arguments of a table or flow."""
    for name, value in arguments.items():
        if not value:
            continue
        if name == "spark_conf":
            yield from configuration_details(value)
        elif name == "table_properties":
            yield from _property_details(value)
        elif name.startswith("expect"):
            for key, condition in value.items():
                label, rule = f"the expectation '{key}'", digest(name, as_sql(condition))
                yield Detail(label, effects.HARMLESS, rule, "expectations_file")
        else:
            effect = effects.OTHER_ROWS if _RULES_FOR_ROWS.fullmatch(name) else effects.UNJUDGED
            label, effect, key = _ARGUMENTS.get(name, (f"`{name}`", effect, name))
            is_text = name in ("comment", "path") or not effect.certain
            yield Detail(label, effect, digest(name, value if is_text else as_sql(value)), key)


def _property_details(properties: Mapping[str, str]) -> Iterator[Detail]:
    for key, value in properties.items():
        label, value = f"the property '{key}'", _flag(value)
        if key.lower() != "delta.enablechangedatafeed":
            is_delicate = _DELICATE_PROPERTIES.fullmatch(key)
            yield Detail(
                label, effects.DELICATE_PROPERTY if is_delicate else effects.HARMLESS, value, key
            )
        elif value == "true":
            yield Detail("the change feed", effects.HARMLESS, "", key, effects.DELICATE_PROPERTY)


def as_sql(value: Any) -> object:
    """Columns or conditions, in the form in which their spellings are equal."""
    if isinstance(value, list):
        return [as_sql(item) for item in value]
    return words(value) if isinstance(value, str) else value


def configuration_details(configuration: Mapping[str, str]) -> Iterator[Detail]:
    for key, value in configuration.items():
        effect = effects.HARMLESS if _HARMLESS_CONFIGURATION.fullmatch(key) else effects.UNJUDGED
        value, if_removed = _flag(str(value)), None
        if key == "pipelines.dropInactiveTables":
            effect = effects.DROPS_INACTIVE if value == "true" else effects.HARMLESS
            if_removed = effects.HARMLESS
        yield Detail(f"the setting '{key}'", effect, value, key, if_removed)


def pipeline_details(settings: Mapping[str, Any]) -> Iterator[Detail]:
    yield from configuration_details(settings.get("configuration") or {})
    for key in settings.keys() - {"configuration"}:
        effect = effects.HARMLESS if _HARMLESS_FOR_PIPELINES.fullmatch(key) else effects.UNJUDGED
        label = f"the pipeline's `{key}`"
        yield Detail(label, _PIPELINE.get(key, effect), digest(settings[key]), key)


def changed_details(
    old: frozenset[Detail], new: frozenset[Detail]
) -> list[tuple[Detail, str, Effect]]:
    """Each detail that differs, what happens to it and to what effect, the gravest first."""
    if old == new:
        return []
    before, after = ({d.label.lower() for d in side} for side in (old, new))
    olds, news = ({(d.label.lower(), d.value) for d in side} for side in (old, new))
    found: dict[str, tuple[Detail, str, Effect]] = {}
    for detail in sorted(old ^ new, key=lambda d: (d in new, d.effect.risk, d.value)):
        label = detail.label.lower()
        if ((label, detail.value) in olds) != ((label, detail.value) in news):
            verb = "changes" if label in after else "is removed"
            summary = f"{detail.label} {verb if label in before else 'is added'}"
            found[label] = detail, summary, (detail in old and detail.if_removed) or detail.effect
    return sorted(found.values(), key=lambda item: (-item[2].risk, not item[2].certain, item[1]))
