import json
from collections import Counter

import pytest

from lhp.codes import all_rules
from tests.support import BUNDLE, flowgroup, load, write

CDC = {"mode": "cdc", "cdc_config": {"keys": ["id"], "sequence_by": "at"}}


def found(project, flags=""):
    return json.loads(project.run(f"validate --format json {flags}", exit=None).stdout)


def places(diagnostic):
    return [(place["file"], place["line"]) for place in (diagnostic, *diagnostic["related"])]


def sql(target, query, **settings):
    action = {"name": target, "type": "transform", "transform_type": "sql", "sql": query}
    return action | {"target": target} | settings


def files_load(**options):
    return load("v", source={"type": "cloudfiles", "path": "/in", "options": options})


def test_each_code_has_one_meaning():
    assert [code for code, n in Counter(rule.code for rule in all_rules()).items() if n > 1] == []


@pytest.mark.parametrize(
    ("actions", "codes"),
    [
        ([load("v"), write("t", "v", mode="cdc")], ["VAL-001"]),
        ([load("v"), write("t", "v", mode="cdc", cdc_config={"keys": ["id"]})], ["VAL-001"]),
        ([load("v"), write("t", "v", partition_columns=["a"], cluster_columns=["b"])], ["VAL-106"]),
        ([load("v"), write("t", "v") | {"partition_columns": ["a"]}], ["VAL-102"]),
        ([load("v"), write("t", "v", owner="me")], ["VAL-103"]),
        ([load("v"), write("t", "v", create_table=False)], ["VAL-121"]),
        (
            [
                load("v"),
                write("t", "v"),
                write("t", "v", create_table=False, **CDC) | {"name": "w"},
            ],
            ["VAL-122"],
        ),
        ([load("v"), write("t", ["v", "v"], "materialized_view")], ["VAL-104"]),
        ([load("v"), write("t", "v", "materialized_view")], ["VAL-124"]),
        ([load("v", readMode="batch"), write("t", "v")], ["VAL-125"]),
        ([load("v"), write("t", "v", comment="${secret:a/b}")], ["CFG-070"]),
        ([load("v"), write("t", "v", table_properties={"${secret:a/b}": "x"})], ["CFG-070"]),
        ([load("v"), write("%{nope}", "v") | {"name": "w"}], ["CFG-110"]),
        ([load("v"), write("{nope}", "v") | {"name": "w"}], ["CFG-010"]),
        ([files_load(**{"cloudFiles.maxFilesPerTriger": 1}), write("t", "v")], ["VAL-111"]),
        ([load("v", operational_metadata=["_nope"]), write("t", "v")], ["VAL-113"]),
        ([sql("a", "SELECT * FROM b"), sql("b", "SELECT * FROM a")], ["DEP-001"]),
        ([sql("a", "SELECT * FROM a")], ["DEP-001"]),
        ([sql("a", "SELECT * FROM main.sales.t"), write("t", "a", "materialized_view")], []),
        ([load("v_orders", readMode="batch"), sql("a", "SELECT * FROM v_orderz")], ["DEP-105"]),
        (
            [load("v"), write("orders", "v"), load("w", depends_on=["main.sales.order"])],
            ["DEP-105"],
        ),
        # What only follows from another problem is not reported.
        ([load("v", source={"type": "detla"}), write("t", "v")], ["VAL-006"]),
        ([load("v") | {"target": None, "targte": "v"}, write("t", "v")], ["VAL-101"]),
        ([load("v"), sql("a", "SELECT * FROM v"), write("t", "a")], ["VAL-124"]),
    ],
)
def test_checks_of_meaning(project, actions, codes):
    assert project.write(flowgroup("p", "g", *actions)).codes() == [f"LHP-{c}" for c in codes]


def test_one_broken_flowgroup_hides_no_other_problem(project):
    project.write(flowgroup("p", "a", load("v", typo_of_nothing=1, readMode="x"), write("t", "v")))
    project.write(flowgroup("p", "b", write("u", "missing")))
    assert project.codes() == ["LHP-DEP-103", "LHP-VAL-006", "LHP-VAL-103"]


def test_a_repeated_flowgroup_is_one_problem(project):
    (document,) = flowgroup("p", "g", load("v"), write("t", "v")).values()
    assert project.write({"pipelines/a.yaml": document, "pipelines/b.yaml": document}).codes() == [
        "LHP-VAL-009"
    ]


def test_the_report_shows_the_line(project):
    text = f"pipeline: p\nflowgroup: g\npreset: []\nactions: [{load('v')}]\n"
    project.write({"pipelines/a.yaml": text})
    assert project.run("validate", exit=1).output.splitlines() == [
        "error LHP-VAL-101: unknown key 'preset'",
        "  --> pipelines/a.yaml:3:1",
        "   3 | preset: []",
        "     | ^^^^^^^^^^",
        "  help: Did you mean 'presets'?",
        "",
        "Found 1 error.",
    ]
    (annotation,) = project.run("validate --format github", exit=1).stdout.splitlines()
    assert annotation.startswith("::error title=LHP-VAL-101,file=pipelines/a.yaml,line=3,col=1::")


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        (
            "templates/ingest.yaml",
            "format:",
            "fromat:",
            [("templates/ingest.yaml", 10), ("pipelines/ingest.yaml", 2)],
        ),
        (
            "presets/raw.yaml",
            "table_properties",
            "table_propertis",
            [("presets/raw.yaml", 7), ("pipelines/ingest.yaml", 3)],
        ),
        (
            "blueprints/site.yaml",
            "use_template: ingest",
            "use_template: x",
            [("blueprints/site.yaml", 6), ("pipelines/north.yaml", 1)],
        ),
        (
            "sql/orders.sql",
            "${catalog}",
            "${catalgo}",
            [("sql/orders.sql", 2), ("pipelines/serve.yaml", 6)],
        ),
        (
            "lib/helpers/money.py",
            "return df",
            "return df)",
            [("lib/helpers/money.py", 2), ("pipelines/refine.yaml", 50)],
        ),
        (
            "pipelines/serve.yaml",
            "${catalog}.out.merged",
            "${nope}.out.merged",
            [("pipelines/serve.yaml", 60)],
        ),
    ],
)
def test_a_fault_points_at_its_definition_and_its_use(every_kind, file, old, new, expected):
    every_kind.write({file: every_kind.read(file).replace(old, new)})
    assert places(found(every_kind)[0]) == expected


def test_a_fault_from_a_token_points_at_the_token(project):
    project.write({"substitutions/dev.yaml": "dev:\n  a: 1\n  schema: two words\n"})
    (diagnostic,) = found(
        project.write(flowgroup("p", "g", load("v"), write("t", "v", schema="${schema}")))
    )
    assert places(diagnostic)[1] == ("substitutions/dev.yaml", 3)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"channel": "beta"}, "CURRENT"),
        ({"permissions": [{"level": "CAN_MANAGE_RUN", "group_name": "g"}]}, "CAN_RUN"),
        ({"tags": {f"t{n}": "x" for n in range(26)}}, "allows 25"),
    ],
)
def test_what_only_databricks_refuses_fails_only_strict(project, settings, says):
    config = {"project_defaults": {"catalog": "a", "schema": "b"} | settings}
    project.write(BUNDLE | {"config/pipeline_config.yaml": config})
    project.write(flowgroup("p", "g", load("v"), write("t", "v")))
    assert says in project.run("validate").output
    project.run("validate --strict", exit=1)


@pytest.mark.parametrize(
    "files",
    [
        {"pipelines/a.yaml": b"#" * 16_000_001},
        {"pipelines/a.yaml": "a: " + "[" * 200 + "]" * 200},
        {
            "substitutions/dev.yaml": {
                "dev": {f"t{n}": f"${{t{n + 1}}}" * 9 for n in range(20)} | {"t20": "x"}
            }
        },
        {"pipelines/a.yaml": {"variables": {f"t{n}": [f"%{{t{n + 1}}}"] * 9 for n in range(20)}}},
    ],
    ids=["size", "nesting", "tokens", "variables"],
)
def test_input_past_a_limit_is_refused(project, files):
    assert [diagnostic["code"] for diagnostic in found(project.write(files))] == ["LHP-IO-103"]


@pytest.mark.parametrize(
    ("settings", "target"), [({"preset": []}, {}), ({}, {"partition_colums": ["day"]})]
)
def test_a_mistyped_key_hides_no_other_problem(project, settings, target):
    project.write(flowgroup("p", "a", load("v"), write("t", "v", **target), **settings))
    project.write(flowgroup("p", "b", write("t", "v") | {"name": "again"}))
    assert project.codes() == ["LHP-VAL-009", "LHP-VAL-101"]
