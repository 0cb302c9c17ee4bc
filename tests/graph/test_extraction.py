import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from lhp import lineage
from lhp.graph.link import Graph
from lhp.lineage.sql.cells import read_text
from lhp.model import Action, Origin, Output, Read
from lhp.names import canonical
from tests.graph.support import CONFIG, config, parents
from tests.support import REPOSITORY, flowgroup, load, write

CASES = yaml.safe_load((REPOSITORY / "tests/cases/dependencies.yaml").read_bytes())
# The cases list names as written. After `USE`, a short name also counts in its full form.
IN_FULL = {"settings-and-grants": ["main.silver.a"]}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    found = (lineage.of_sql if case["lang"] == "sql" else lineage.of_python)(case["code"])
    kinds = {doubt.kind for doubt in found.doubts}
    if "error" in case:
        assert kinds == {"runtime" if case["error"] == "runtime-name" else "syntax"}
    else:
        assert not kinds
        tables = case["tables"] + IN_FULL.get(case["id"], [])
        assert {canonical(r.name) for r in found.references} == set(map(canonical, tables))


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("USE CATALOG c; USE SCHEMA s; FROM t, u.v, x.y.z", "t c.s.t u.v c.u.v x.y.z"),
        ("USE c.s; WITH q AS (SELECT 1) INSERT INTO w SELECT * FROM q", "w c.s.w"),
        ("FROM a; USE DATABASE `s`; FROM b, u.v, live.k", "a b s.b u.v live.k"),
        ("USE s; SET CATALOG 'c'; FROM t, u.v", "t u.v c.u.v"),
        ("USE s; CREATE TEMP VIEW v AS SELECT 1; FROM v", ""),
        ("USE IDENTIFIER(:s); FROM u.v", "u.v"),
        ("WITH A AS (SELECT 1) SELECT * FROM (WITH b AS (FROM a) SELECT * FROM B), b", "b"),
    ],
)
def test_names_in_sql(sql, tables):
    found = lineage.of_sql(sql)
    assert ({r.name for r in found.references}, found.doubts) == (set(tables.split()), ())


@pytest.mark.parametrize(
    ("code", "tables"),
    [
        ("spark.sql('USE s'); read('t')", "t s.t"),
        (
            "c = spark.catalog; c.setCurrentCatalog('c'); c.setCurrentDatabase('s'); read('t')",
            "t c.s.t",
        ),
        ("for v in ({}, 'a.tx'): v[:3]\nread(v[:3])", "a.t"),
        ("df.filter('id IN (TABLE a.t) OR EXISTS (FROM a.u)')", "a.t a.u"),
        ("df.filter(\"(table = 'a')\")", ""),
        ("@check(read('a.t'))\nclass A: pass", "a.t"),
        ("FAKE = 'rows'\nrows = FAKE or spark.table('a.t')", "a.t"),
        ("pool.submit(read, 'a.t'); list(map(read, ['a.u']))", "a.t a.u"),
        ("for t in filter(None, ['a.t', '']): read(t)", "a.t"),
        ("for t in dict.fromkeys(['a.t'] + ['a.u']): read(t)", "a.t a.u"),
        ("import itertools\nfor p in itertools.product('ab', 't'): read('.'.join(p))", "a.t b.t"),
        ("for n, t in enumerate('xy', 1): read(f'a.{t}{n:02}')", "a.x01 a.y02"),
        ("def f(v): read(v if isinstance(v, str) else v[0])\nf('a.t'); f(['a.u'])", "a.t a.u"),
        ("def f(v): read(v[0] if isinstance(v, (list, tuple)) else v)\nf(['a.u'])", "a.u"),
        ("import string\nread(string.Template('a.$t').substitute(t='u'))", "a.u"),
    ],
)
def test_names_in_python(code, tables):
    found = lineage.of_python(f"read = spark.table\n{code}")
    assert ({r.name for r in found.references}, found.doubts) == (set(tables.split()), ())


def test_a_bare_name_in_an_unknown_schema_is_a_doubt():
    (doubt,) = lineage.of_python("spark.sql(f'USE {pick()}')\nspark.table('t')").doubts
    assert (doubt.kind, doubt.line) == ("runtime", 2)


def test_use_gives_an_edge_outside_the_schema_of_the_pipeline():
    sql = "USE SCHEMA sales; SELECT * FROM a"
    reads = tuple(Read(r.name, "code", False, ()) for r in lineage.of_sql(sql).references)
    output = Output("streaming_table", "a", "main.sales.a")
    actions = [
        Action("one", "f", "w", "write/streaming_table", Origin("f"), output),
        Action("two", "g", "r", "load/sql", Origin("g"), None, reads=reads),
    ]
    assert Graph(actions, {"two": ("main", "gold")}).pipelines["two"] == {"one"}


@pytest.mark.parametrize("case", [c for c in CASES if c["lang"] == "sql"], ids=lambda c: c["id"])
def test_renaming_nothing_changes_nothing(case):
    assert lineage.rename_sql(case["code"], lambda name: None) == case["code"]


FORMS = [
    "WITH % AS (SELECT % FROM %) SELECT * FROM % JOIN %.% USING (%)",
    "WITH % (a, b) AS (SELECT 1, 2) SELECT * FROM %, stream(%);",
    "SELECT * FROM % /* % */ ('/in') JOIN `%`.`% %`",
    "SELECT * FROM ${%}.%.%\nFOR % AS OF 1",
    "WITH % AS (SELECT 1) SELECT * FROM IDENTIFIER('%' || '%'), {%}",
    "SELECT * FROM table_changes('c.s.%' || '0', 1) JOIN `%`('%')",
    "SELECT * FROM `%`('%' || '2024', 1)",
    "CREATE GLOBAL TEMP VIEW % AS SELECT 1; SELECT * FROM %.%",
    "INSERT INTO % SELECT CAST(% AS %) FROM % % %",
]
NAMES = [
    *("a_b", "A_b", "c_d", "_e", "a_b_e", "f", "größe_1", "lhp_0", "lhp_frame"),
    *(
        "cloud_files",
        "global_temp",
        "system_time",
        "timestamp_ntz",
        "current_date",
        "table_changes",
    ),
]


@given(st.sampled_from(FORMS), st.lists(st.sampled_from(NAMES), min_size=8, max_size=8))
@settings(max_examples=1500)
def test_a_query_reads_the_same_through_its_form(form, names):
    sql = re.sub("%", lambda _: names.pop(), form)
    assert lineage.of_sql(sql) == read_text(sql)[0].lineage()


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
