"""What the platform does about each kind of change, and the safe way to get there."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum


class Risk(IntEnum):
    SAFE = 0
    FULL_REFRESH = 1
    DESTRUCTIVE = 2

    @property
    def label(self) -> str:
        return ("safe", "needs a full refresh", "destructive")[self]


@dataclass(frozen=True)
class Effect:
    risk: Risk
    outcome: str
    advice: str = ""
    certain: bool = True
    """False where the project's files do not tell, and `risk` is what may happen."""

    def filled(self, **words: str) -> Effect:
        outcome, advice = self.outcome.format(**words), self.advice.format(**words)
        return replace(self, outcome=outcome, advice=advice)


_REFRESH = (
    "After the deploy, run a full refresh of the table and of those downstream. It empties them"
    " and reads the sources again, so if those lack history, write to a new table instead."
)
_MOVE = "ALTER {kind} <table> SET TBLPROPERTIES ('pipelines.pipelineId' = '<id of {pipeline}>')"

HARMLESS = Effect(Risk.SAFE, "")
RECOMPUTED = Effect(Risk.SAFE, "The next update recomputes it.")
NEW_ROWS_ONLY = Effect(Risk.SAFE, "It applies to new rows. Rows already written stay as they are.")
JOB_REMOVED = Effect(Risk.SAFE, "The deploy deletes the job and its runs' history, but no table.")
NEW_FLOW = Effect(Risk.SAFE, "It starts with a checkpoint of its own, and adds its source's rows.")

OTHER_SOURCE = Effect(
    Risk.FULL_REFRESH,
    "The flow's checkpoint belongs to the old source, so it cannot go on without a full refresh.",
    "To keep the rows, read the new source in a flow of a new name. Or run a full refresh after"
    " the deploy, which empties the table and reads only the new source.",
)
OTHER_STATE = Effect(
    Risk.FULL_REFRESH, "The state in the flow's checkpoint no longer fits the query.", _REFRESH
)
OTHER_ROWS = Effect(
    Risk.FULL_REFRESH, "The rows already written follow the old definition.", _REFRESH
)
OTHER_COLUMNS = Effect(
    Risk.FULL_REFRESH,
    "A streaming table cannot drop, rename or retype a column without a full refresh.",
    "Keep the old column and add a new one. Or run a full refresh after the deploy.",
)
OTHER_LAYOUT = Effect(
    Risk.FULL_REFRESH, "The table's files cannot be partitioned anew in place.", _REFRESH
)
NEXT_REFRESH_ONLY = Effect(
    Risk.FULL_REFRESH, "It counts only when the flow first runs, so nothing changes yet.", _REFRESH
)
UNJUDGED = Effect(
    Risk.FULL_REFRESH,
    "lhp cannot judge whether the checkpoint and the rows already written still fit.",
    "It needs no full refresh if the streams' sources and state stay the same, and no column is"
    " dropped or retyped. Try it in another environment first.",
    certain=False,
)
DELICATE_PROPERTY = Effect(
    Risk.FULL_REFRESH,
    "lhp cannot judge what it does to the table's history, or to the streams that read it.",
    "Such a stream may need a full refresh. Try it in another environment first.",
    certain=False,
)
SINK_ELSEWHERE = Effect(
    Risk.FULL_REFRESH,
    "The checkpoint stays, so the new place gets only the rows that arrive from now on.",
    "To send the earlier rows too, run a full refresh or give the sink a new name.",
)
SINK_COLUMNS = Effect(
    Risk.FULL_REFRESH, "lhp cannot judge whether the sink takes the new columns.", certain=False
)
SINK_ADVICE = (
    "A full refresh does not clear a sink: it sends every row again. Empty the sink first, or make"
    " sure that its readers can take repeats."
)
RESET_REFUSED = "The table sets pipelines.reset.allowed to false, which a full refresh obeys."

PIPELINE_DELETED = Effect(
    Risk.DESTRUCTIVE,
    "The deploy deletes the pipeline and drops its tables, with their data and checkpoints.",
    "Keep the name '{name}'. Or first deploy `cascade_on_destroy: false` for it, or move its"
    " tables to another pipeline, as a change of its own.",
)
PIPELINE_ORPHANS = Effect(
    Risk.DESTRUCTIVE,
    "The deploy deletes the pipeline. If its `cascade_on_destroy: false` was deployed, the tables"
    " stay, but nothing updates them.",
    "Keep the name '{name}', or first move its tables to another pipeline.",
)
PIPELINE_RECREATED = Effect(
    Risk.DESTRUCTIVE,
    "The deploy recreates the pipeline, which drops its tables and checkpoints.",
    "Keep the setting, and add a new pipeline with the new one.",
)
OTHER_CATALOG = Effect(
    Risk.DESTRUCTIVE,
    "A Databricks CLI before 0.279.0 recreates the pipeline, which drops its tables. A later one"
    " keeps those whose names have a catalog.",
    "Deploy with a later CLI, and read `databricks bundle plan` first.",
    certain=False,
)
OTHER_SCHEMA = Effect(
    Risk.DESTRUCTIVE,
    "The tables that name no schema start again in the new one, empty and with no checkpoint.",
    "Give each table its present schema by name first.",
    certain=False,
)
OTHER_DEPLOYMENT = Effect(
    Risk.DESTRUCTIVE,
    "The deploy may not find what it made before. It then creates new pipelines, which have no"
    " checkpoints and do not own the tables.",
    "Keep the value. Within one workspace, you can instead adopt each pipeline before the deploy:"
    " `databricks bundle deployment bind <key> <pipeline id>`.",
    certain=False,
)
PIPELINES_LEFT_OUT = Effect(
    Risk.DESTRUCTIVE,
    "The deploy deletes every generated pipeline, and drops their tables.",
    "Keep the entry.",
)
DROPS_INACTIVE = Effect(
    Risk.DESTRUCTIVE,
    "The next update drops every table that the pipeline once defined and no longer does.",
    "Copy any of those that you still need.",
    certain=False,
)
ABANDONED = "The old table stays readable, but nothing updates it."
DROPPED = "The next update drops the old table."
TABLE_REMOVED = Effect(
    Risk.DESTRUCTIVE, "{fate}", "Move its readers first, and copy any rows that you still need."
)
TABLE_RENAMED = Effect(
    Risk.DESTRUCTIVE,
    "The new table starts empty, with no checkpoint, and gets only what its sources still hold."
    " {fate}",
    "Keep the name, and give readers a view of the new name. Or add the new table beside the old"
    " one, and fill it with a `once` flow.",
)
TABLE_MOVED = Effect(
    Risk.DESTRUCTIVE,
    "A table belongs to one pipeline, so the new one fails until the table is handed over or"
    " dropped. Dropping it loses its data and checkpoints.",
    f"Stop both pipelines, deploy, and before either runs: {_MOVE}",
)
TABLE_RETYPED = Effect(
    Risk.DESTRUCTIVE,
    "A table cannot change its kind. It must be dropped, with its data and any checkpoint.",
    "Give the new table another name, and remove the old one when its readers have moved.",
)
TABLE_RELOCATED = Effect(
    Risk.DESTRUCTIVE,
    "The data does not move with the path.",
    "Keep the path, or add a new table at the new one.",
)
SINK_REMOVED = Effect(
    Risk.DESTRUCTIVE,
    "It gets no more rows, and its checkpoint is lost. What it was sent stays.",
    "Make sure that nothing waits for its rows.",
)
SINK_RESTARTED = Effect(
    Risk.DESTRUCTIVE,
    "Its flows lose their checkpoints, and send every row again.",
    "Keep the `sink_name` '{name}' in the pipeline '{pipeline}'.",
)
FLOW_RENAMED = Effect(
    Risk.DESTRUCTIVE,
    "The name keys the checkpoint, so the flow reads its source from the start and writes every"
    " row again.",
    "{keep}",
)
FLOWS_REORDERED = Effect(
    Risk.DESTRUCTIVE,
    "A checkpoint goes by position, so each source would get that of another. The stream fails, or"
    " skips or repeats rows.",
    "Put the sources back in their order, and add new ones as write actions of their own.",
)
FLOW_REMOVED = Effect(
    Risk.DESTRUCTIVE,
    "Its checkpoint is lost, and its name cannot be used again. Its rows stay until the next full"
    " refresh, which does not bring them back.",
    "To protect those rows, set the table property pipelines.reset.allowed to false.",
)
DELETES_FILES = Effect(
    Risk.DESTRUCTIVE,
    "Auto Loader may delete or move the files that it has read, and a full refresh cannot read"
    " them again.",
    "Keep a copy of the files if you may need to rebuild the table.",
)
QUARANTINE_MOVED = Effect(
    Risk.DESTRUCTIVE,
    "The rows that wait in quarantine are left behind: fixing them no longer brings them back.",
    "Fix and recycle those rows first.",
)
QUARANTINE_RESTARTED = Effect(
    Risk.DESTRUCTIVE,
    "Its flows are named after its source view, so they lose their checkpoints and read it again.",
    "Keep the name of the source view, and the pipeline '{pipeline}'.",
)
MONITORING_MOVED = Effect(
    Risk.DESTRUCTIVE,
    "With a new checkpoint, monitoring copies every event again. With the old one, a new table"
    " gets only later events, and a new event log cannot be read.",
    "Give monitoring a new `streaming_table` and a new `checkpoint_path` together.",
)
BROKEN_BEFORE = Effect(
    Risk.DESTRUCTIVE,
    "lhp cannot judge the part that did not compile, so this report may lack changes.",
    "Compare with the commit that was last deployed.",
    certain=False,
)
