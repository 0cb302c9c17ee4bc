"""Executes generated event hooks without Databricks."""

import sys
from types import SimpleNamespace


def load_hook(path, monkeypatch, modules=(), **scope):
    """The function that the file registers, and the settings with which it does."""
    hooks = []

    def on_event_hook(**settings):
        return lambda function: hooks.append((function, settings))

    pyspark = SimpleNamespace(pipelines=SimpleNamespace(on_event_hook=on_event_hook))
    for name, module in {"pyspark": pyspark, **dict(modules)}.items():
        monkeypatch.setitem(sys.modules, name, module)
    exec(compile(path.read_text(encoding="utf-8"), path.name, "exec"), scope)
    (hook,) = hooks
    return hook


def update_event(state):
    origin = {"pipeline_id": "p-1", "update_id": "u-1"}
    details = {"update_progress": {"state": state}}
    return {"event_type": "update_progress", "origin": origin, "details": details}


def flow_event(flow, status, **counts):
    """`counts` has the numbers of good and bad rows for each expectation."""
    progress = {"status": status}
    if counts:
        progress["data_quality"] = {
            "expectations": [
                {"name": name, "dataset": flow, "passed_records": good, "failed_records": bad}
                for name, (good, bad) in counts.items()
            ]
        }
    origin = {"pipeline_id": "p-1", "update_id": "u-1", "flow_name": flow}
    return {"event_type": "flow_progress", "origin": origin, "details": {"flow_progress": progress}}
