"""Whether a stream can go on after a change to its SQL."""

import pytest

from lhp.diff import Risk
from lhp.diff.sql import trace_query
from lhp.diff.streams import judge
from lhp.diff.trace import leaf


def trace(query):
    return trace_query(query, lambda name, streaming: leaf(name, name.lower(), streaming))


def verdicts(old, new):
    return [(v.effect.risk, v.summary) for v in judge(trace(old), trace(new), "it")]


JOIN = "SELECT o.id, c.name FROM STREAM(orders) o JOIN customers c ON o.c = c.id"
COUNT = "SELECT k, count(*) AS n FROM STREAM(t) WHERE x > 0 GROUP BY k"
WATERMARK = "SELECT DISTINCT k FROM STREAM(t) WATERMARK ts DELAY OF INTERVAL 1 HOUR"
UNION = "SELECT k FROM STREAM(a) UNION ALL SELECT k FROM STREAM(b)"
REPLACING = "SELECT hex(k) AS k, * EXCEPT (k) FROM STREAM(t)"
FILES = "SELECT * FROM STREAM read_files('/a', {})"
NESTED = "WITH c AS (SELECT k, v + 1 AS w FROM STREAM(t)) SELECT w, max(k) m FROM c GROUP BY w"


@pytest.mark.parametrize(
    "old, new",
    [
        (
            JOIN,
            "select x.ID, y.`name` from stream orders as x inner join customers y on (x.c=y.id);",
        ),
        (
            COUNT,
            "/* counts */ SELECT k,\n  COUNT(*) n -- rows\nFROM STREAM(T) WHERE x > 0 GROUP BY k",
        ),
        (WATERMARK, WATERMARK.lower()),
        (REPLACING, REPLACING.lower()),
        (
            FILES.format("format => 'csv', header => true"),
            FILES.format("HEADER => true, format => 'csv'"),
        ),
        (NESTED, NESTED.replace(" c ", " other ")),
        ("SELECT 'a' AS s FROM STREAM(${var.c}.t)", 'SELECT "a" AS s FROM STREAM ${var.c}.t'),
    ],
)
def test_the_same_query(old, new):
    assert verdicts(old, new) == []


@pytest.mark.parametrize(
    "query, old, new",
    [
        (COUNT, "x > 0", "x > 0 AND y"),
        (JOIN, "c.name", "c.name, c.city"),
        (REPLACING, "(t)", "(t) WHERE x"),
        ("SELECT upper(a) AS a FROM STREAM(t)", "upper", "lower"),
        ("SELECT a * (b + 1) AS x FROM STREAM(t)", "1", "2"),
        ("SELECT 'a' AS x FROM STREAM(t)", "'a'", "'A'"),
        ("SELECT CASE WHEN a > 1 THEN 'x' END AS c FROM STREAM(t)", "a > 1", "b IS NULL"),
        ("SELECT CAST(a AS INT) AS x FROM STREAM(t)", "(a ", "(a + b "),
        ("SELECT a, b FROM STREAM(t)", "a, b", "*"),
        ("SELECT * EXCEPT (a) FROM STREAM(t)", "EXCEPT (a)", ""),
        ("SELECT a FROM STREAM(t) WHERE (a OR b) AND c", "(a OR b) AND c", "a OR (b AND c)"),
    ],
)
def test_a_change_for_new_rows_only(query, old, new):
    assert verdicts(query, query.replace(old, new)) == [(Risk.SAFE, "the query of it changes")]


@pytest.mark.parametrize(
    "query, old, new, words",
    [
        (COUNT, "GROUP BY k", "GROUP BY k, j", "state"),
        (COUNT, "count(*) AS n", "count(*) AS n, sum(x) AS s", "state"),
        (JOIN, "JOIN", "LEFT JOIN", "state"),
        ("SELECT o.id FROM STREAM(o) JOIN c USING (id)", "JOIN c", "JOIN d", "state"),
        (JOIN, "o.c =", "o.d =", "state"),
        (JOIN, "customers", "STREAM(customers)", "source"),
        (JOIN.replace("customers", "STREAM(c)"), "c.name", "c.name, c.city", "state"),
        (WATERMARK, "1 HOUR", "2 HOURS", "state"),
        (UNION, "UNION ALL", "UNION", "state"),
        (NESTED, "v + 1", "v + 2", "state"),
        ("SELECT a FROM STREAM(t)", "t)", "t) WHERE a IN (SELECT a FROM u)", "state"),
        ("SELECT a FROM STREAM read_files('/a')", "/a", "/b", "source"),
        ("SELECT a, b FROM STREAM(t)", ", b", ", b AS c", "'b' is dropped or renamed"),
        ("SELECT a AS x FROM STREAM(t)", "a AS", "b AS", "may change its type"),
        ("SELECT round(a, 1) AS x FROM STREAM(t)", "1", "2", "may change its type"),
        ("SELECT from_json(v, 'a INT') AS x FROM STREAM(t)", "INT", "DATE", "may change its type"),
        ("SELECT * FROM STREAM(t)", "*", "a, b", "no query names"),
        ("SELECT * FROM STREAM(t)", "*", "* EXCEPT (a)", "the column 'a'"),
        ("SELECT e FROM STREAM(t) LATERAL VIEW explode(a) x AS e", "(a)", "(b)", "its type"),
    ],
)
def test_a_change_that_needs_a_full_refresh(query, old, new, words):
    ((risk, summary),) = verdicts(query, query.replace(old, new))
    assert risk is Risk.FULL_REFRESH
    assert words in summary


def test_a_reordered_union_loses_its_checkpoint():
    swapped = "SELECT k FROM STREAM(b) UNION ALL SELECT k FROM STREAM(a)"
    assert verdicts(UNION, swapped) == [(Risk.DESTRUCTIVE, "the sources of it are reordered")]


def test_ctes_that_read_each_other_twice_have_one_source():
    ctes = [f"c{n + 1} AS (SELECT x.a FROM c{n} x JOIN c{n} y ON x.a = y.b)" for n in range(20)]
    assert len(trace(f"WITH {', '.join(ctes)} SELECT * FROM c20").sources) == 1


@pytest.mark.parametrize(
    "query",
    ["SELECT FROM (", "SELECT 1; SELECT 2", "SELECT * FROM IDENTIFIER(:t)", "SELECT " + "(" * 5000],
)
def test_what_cannot_be_followed_has_no_trace(query):
    assert trace(query) is None
