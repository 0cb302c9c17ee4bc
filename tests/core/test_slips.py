"""Slips that would otherwise show only on Databricks, or never."""

import json

import pytest

from tests.support import flowgroup, load, write

STEP = "def step(df, spark, parameters):\n    return df\n"
PYTHON = {"name": "step", "type": "transform", "transform_type": "python", "source": "v"}
PYTHON |= {"target": "w", "readMode": "stream", "module_path": "lib/a.py", "function_name": "step"}


def sink(sink_type, **target):
    write_target = {"type": "sink", "sink_type": sink_type, "sink_name": "out"} | target
    return {"name": "out", "type": "write", "source": "v", "write_target": write_target}


def view(**target):
    return write("t", None, "materialized_view", **target)


def codes(project, *actions, **settings):
    project.write(flowgroup("p", "g", load("v"), *actions, **settings))
    return [code.removeprefix("LHP-") for code in project.codes()]


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (sink("delta", sink_name=None, options={"path": "/x"}), ["VAL-001"]),
        (sink("kafka", sink_name=None, bootstrap_servers="broker.invalid:1"), ["VAL-001"]),
        (sink("foreachbatch", batch_handler="from math import *\ndf.show()"), ["IO-003"]),
        (write("t", "v", partition_columns="a, b"), ["VAL-108"]),
        (write("t", "v", partition_columns="`a, b`"), []),
        (write("t", "v", table_properties={"a": None}), ["VAL-107"]),
        (write("t", "v") | {"operational_metadata": ["_source_file"]}, ["VAL-107"]),
        (view(sql="SELECT 1", sql_path="empty.sql"), ["VAL-106"]),
        (view(sql_path="empty.sql"), ["VAL-117"]),
        (view(sql="SELECT 1; SELECT 2"), ["VAL-119"]),
        (view(sql="SELECT ';' AS a; -- it's; over"), []),
        (view(sql="BEGIN SELECT 1; SELECT 2; END"), []),
    ],
)
def test_in_an_action(project, action, expected):
    assert codes(project.write({"empty.sql": "-- to do\n/* later */;"}), action) == expected


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        (f"import json, b\nfrom . import b\n{STEP}", []),
        (f"from lib.b import x\n{STEP}", ["VAL-140"]),
        (f"from ..top import x\n{STEP}", ["VAL-140"]),
        (f"from .missing import x\n{STEP}", ["VAL-140"]),
        ("def step(df): return df", ["VAL-141"]),
        ("def step(df, spark, parameters, more): return df", ["VAL-141"]),
        ("def step(df, *rest, more=1): return df", []),
        ("@adapted\ndef step(df): return df", []),
        (f"{STEP}return df", ["IO-003"]),
    ],
)
def test_in_a_module(project, module, expected):
    assert codes(project.write({"lib/a.py": module, "lib/b.py": "x = 1"}), PYTHON) == expected


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("{expression: F.lit(1)}", ["VAL-107"]),
        ("{expression: current_date(), applies_to: [view]}", ["VAL-142"]),
        ("{expression: 'F.lit(len([c for c in df.columns]))', applies_to: [view]}", []),
    ],
)
def test_in_a_metadata_column(project, column, expected):
    project.write({"lhp.yaml": f"operational_metadata:\n  columns:\n    _a: {column}"})
    assert codes(project, operational_metadata=["_a"]) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"presets/a.yaml": "{name: a, write_actions: {}}"}, ["VAL-102"]),
        ({f"presets/{name}.yaml": "name: a" for name in "bc"}, ["CFG-116"]),
        ({"substitutions/dev.yaml": "dev: {secrets: {default_scope: x}}"}, ["VAL-107"]),
        ({"substitutions/dev.yaml": {"dev": {"owners'": "x"}}}, []),
        ({"substitutions/dev.yaml": "", "substitutions/dev.yml": ""}, ["VAL-107"]),
        ({"columns.yaml": "columns: [{name: a, type: INT}, {name: A, type: INT}]"}, ["CFG-116"]),
        ({"pipelines/b.yaml": "${secret:a/b}"}, ["CFG-070"]),
        ({"rules.yaml": "a > 0: {on_violation: drop}"}, ["VAL-102"]),
    ],
)
def test_in_another_file(project, files, expected):
    project.write({"presets/a.yaml": "name: a", "rules.yaml": "a > 0:"})
    project.write({"columns.yaml": "columns: [{name: a, type: INT}]"} | files)
    action = write("t", "v", expectations_file="rules.yaml", table_schema="columns.yaml")
    assert codes(project, action, presets=["a"]) == expected


def test_a_variable_that_stays_in_a_sql_file_is_reported(project):
    project.write({"a.sql": "SELECT '%{region}'"})
    assert codes(project, view(sql_path="a.sql")) == []
    assert codes(project, view(sql_path="a.sql"), variables={"region": "emea"}) == ["CFG-109"]


def test_json_may_escape_any_character(project):
    project.write({"rules.json": json.dumps([{"name": "😀", "expression": "a > 0"}])})
    assert codes(project, write("t", "v", expectations_file="rules.json")) == []
    assert '{"😀": "a > 0"}' in project.compile().flowgroups[0].code


def test_a_handler_finds_its_neighbour(project):
    project.write({"lib/h.py": "from .b import save\nsave(df)", "lib/b.py": "def save(df): ..."})
    assert codes(project, sink("foreachbatch", module_path="lib/h.py")) == []
    assert "from custom_python_functions.b import save" in project.compile().flowgroups[0].code


def test_logic_with_several_statements_is_refused(project):
    config = "gold: {tables: {t: {logic: t.sql, strategy: replace}}}"
    project.write({"tables.yaml": config, "t.sql": "SELECT 1;\n\nSELECT 2"})
    output = project.run("generate -c tables.yaml --no-bundle", exit=1).output
    assert "error LHP-VAL-119" in output and "t.sql:3" in output


def test_output_among_your_own_files_deletes_none(project):
    project.write(flowgroup("p", "g", load("v")) | {"lib/__init__.py": "", ".lhp/profile.yaml": ""})
    project.run("generate -e dev -o .")
    assert project.read("lib/__init__.py") == ""
    assert project.read(".lhp/.gitignore") == "*\n"
