import pytest
import yaml

from lhp import lineage
from lhp.names import canonical
from tests.graph.support import CONFIG, config, parents
from tests.support import REPOSITORY, flowgroup, load, write

CASES = yaml.safe_load((REPOSITORY / "tests/cases/dependencies.yaml").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    found = (lineage.of_sql if case["lang"] == "sql" else lineage.of_python)(case["code"])
    kinds = {doubt.kind for doubt in found.doubts}
    if "error" in case:
        assert kinds == {"runtime" if case["error"] == "runtime-name" else "syntax"}
    else:
        assert not kinds
        assert {canonical(r.name) for r in found.references} == set(map(canonical, case["tables"]))


@pytest.mark.parametrize("case", [c for c in CASES if c["lang"] == "sql"], ids=lambda c: c["id"])
def test_renaming_nothing_changes_nothing(case):
    assert lineage.rename_sql(case["code"], lambda name: None) == case["code"]


def test_a_reference_has_its_line_and_manner():
    sql = "INSERT INTO a.t\nSELECT * FROM STREAM a.s\nJOIN a.b"
    found = [(r.name, r.line, r.streaming, r.written) for r in lineage.of_sql(sql).references]
    assert found == [("a.t", 1, False, True), ("a.s", 2, True, False), ("a.b", 3, False, False)]


def test_renaming_leaves_ctes_columns_and_text_alone():
    sql = "WITH c AS (SELECT x, 'x' FROM x) SELECT x.id FROM x JOIN c -- x"
    assert lineage.rename_sql(sql, lambda name: f"s.{name}") == (
        "WITH c AS (SELECT x, 'x' FROM s.x) SELECT x.id FROM s.x JOIN c -- x"
    )


@pytest.mark.parametrize(
    ("logic", "says"),
    [
        ({"py": "x = 1\nresult = spark.table(pick())"}, ["DEP-002", "x.py:2", "pick()"]),
        ({"py": "x = 1\nresult = ("}, ["x.py:2"]),
        ({"sql": "SELECT *\nFROM t CROSS APPLY f(t.a)"}, ["DEP-003", "x.sql:2", "CROSS APPLY"]),
        ({"sql": "SELECT *\nFROM ${layer}.y"}, ["DEP-002", "x.sql:2", "${layer}.y"]),
    ],
)
def test_a_doubt_is_an_error_with_its_place(folder, logic, says):
    folder.write(config({"a.x": logic, "a.y": "SELECT 1"}))
    for command in ("validate", "graph", "generate --catalog main"):
        output = folder.run(f"{command} {CONFIG}", exit=1).output
        assert not [word for word in says if word not in output]
    assert not (folder.root / "generated").exists()


def test_reads_in_a_helper_package_count(folder):
    logic = {"py": "from lib import read\nresult = read(spark)"}
    folder.write(config({"a.x": logic, "a.y": "SELECT 1"})).write(
        {
            "lib/__init__.py": "from .io.tables import read",
            "lib/io/tables.py": "from ..names import Y\ndef read(s): return s.table(Y)",
            "lib/names.py": "Y = 'a.y'",
        }
    )
    assert parents(folder)["a.x"] == ["a.y"]


def test_a_subquery_in_delete_when_counts(folder):
    merge = {"delete_when": "id IN (SELECT id FROM a.gone)"}
    table = {"sql": "SELECT 1 AS id", "strategy": "scd1", "business_key": ["id"], "merge": merge}
    folder.write(config({"a.x": table, "a.gone": "SELECT 1 AS id"}))
    assert parents(folder)["a.x"] == ["a.gone"]


def test_in_flowgroups_a_doubt_stops_only_the_job(project):
    summary = write("b", None, "materialized_view", sql="SELECT * FROM IDENTIFIER(:name)")
    project.write(flowgroup("one", "a", load("v"), write("a", "v")))
    project.write(flowgroup("two", "b", summary))
    assert "error LHP-DEP-002" in project.run("dag", exit=1).output
    assert "warning LHP-DEP-002" in project.run("dag --no-job").output
    project.write(flowgroup("two", "b", summary | {"depends_on": ["main.sales.a"]}))
    assert "Stage 2: two" in project.run("dag").output
