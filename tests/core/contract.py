"""Executes generated code against the documented Lakeflow API, and nothing else."""

import ast
import builtins
import sys
from functools import reduce
from unittest.mock import MagicMock

import black
import yaml

COMMON = """name comment spark_conf table_properties path format partition_cols cluster_by
    cluster_by_auto schema override_schema row_filter private"""
EXPECT = "expect_all expect_all_or_drop expect_all_or_fail"
HISTORY = """target source keys stored_as_scd_type track_history_column_list
    track_history_except_column_list name once"""
API = {
    "table": f"{COMMON} replace_using sequence_by",
    "materialized_view": f"{COMMON} refresh_policy",
    "temporary_view": "name comment",
    "create_streaming_table": f"{COMMON} {EXPECT}",
    "append_flow": "target name once spark_conf comment",
    "update_flow": "target name spark_conf comment",
    "replace_flow": "target replace_using sequence_by name comment spark_conf",
    "create_auto_cdc_flow": f"""{HISTORY} sequence_by system_sequence_by ignore_null_updates
        ignore_null_updates_column_list ignore_null_updates_except_column_list columns_to_update
        apply_as_deletes apply_as_truncates column_list except_column_list""",
    "create_auto_cdc_from_snapshot_flow": HISTORY,
    "create_sink": "name format options",
    "foreach_batch_sink": "name",
    "on_event_hook": "max_allowable_consecutive_failures",
    **dict.fromkeys(f"{EXPECT} expect expect_or_drop expect_or_fail".split(), ""),
}


class Declared:
    """What a file declares. Each dataset's function is called, with `spark` recording."""

    def __init__(self, code):
        self.calls, self.functions = [], []
        self.spark, self.dbutils, self.imported = MagicMock(), MagicMock(), MagicMock()
        self.dbutils.secrets.get = lambda scope, key: f"<{scope}/{key}>"
        self.imported.pipelines = self
        self.imported.dbutils = self.dbutils
        own = {"__builtins__": vars(builtins) | {"__import__": self._import}}
        exec(code, own | {"spark": self.spark, "dbutils": self.dbutils})
        for function in self.functions:
            function()

    def _import(self, name, *args):
        if name.partition(".")[0] in sys.stdlib_module_names:
            return __import__(name, *args)
        return self.imported

    def __getattr__(self, name):
        allowed = set(API[name].split())

        def call(*args, **kwargs):
            assert kwargs.keys() <= allowed, f"dp.{name} takes no {kwargs.keys() - allowed}"
            self.calls.append((name, args, kwargs))
            is_dataset = name.endswith(("table", "view", "flow"))
            return lambda function: (is_dataset and self.functions.append(function)) or function

        return call

    def of(self, function):
        return [kwargs for name, _, kwargs in self.calls if name == function]

    def spark_calls(self, method):
        """The arguments of each call of a method, anywhere down a chain from `spark`."""
        calls = self.spark.mock_calls
        return [args or kwargs for name, args, kwargs in calls if name.split(".")[-1] == method]


def assert_formatted(code):
    assert black.format_str(code, mode=black.Mode()) == code


def check_python(code):
    """Generated code parses as Python 3.10, is as black leaves it, and keeps to the API."""
    ast.parse(code, feature_version=(3, 10))
    assert_formatted(code)
    return Declared(code)


def _merged(base, override):
    if isinstance(base, dict) and isinstance(override, dict):
        return base | {key: _merged(base.get(key), value) for key, value in override.items()}
    return base + override if isinstance(base, list) and isinstance(override, list) else override


def resources(root, target="dev"):
    """Pipelines and jobs by key, merged as a bundle merges them for a target."""
    files = [*root.glob("resources/**/*.yml"), *root.glob(".lhp/dependencies/*.yml")]
    documents = [yaml.safe_load(file.read_bytes()) or {} for file in files]
    scopes = documents + [document.get("targets", {}).get(target, {}) for document in documents]
    kinds = reduce(_merged, (scope.get("resources") or {} for scope in scopes), {})
    return kinds.get("jobs", {}) | kinds.get("pipelines", {})
