import pytest

from tests.run.support import files, land, transform
from tests.support import flowgroup, load, write

pytestmark = pytest.mark.spark

WHERE_EACH_IS = """
    SELECT id, 'clean' AS place, string(amount) AS detail FROM main.sales.payments
    UNION ALL
    SELECT variant_get(_row_data, '$.id', 'int'), _dlq_status,
      array_join(_dlq_failed_rules.name, ',')
    FROM main.ops.dlq ORDER BY ALL
"""


def checked(table, view):
    """A quarantine, and the table of its clean rows."""
    tables = {"dlq_table": "main.ops.dlq", "source_table": f"main.sales.{table}"}
    settings = {"expectations_file": "rules.yaml", "mode": "quarantine", "quarantine": tables}
    return transform(f"{view}_ok", view, "data_quality", **settings), write(table, f"{view}_ok")


def fix(project, *rows):
    values = ", ".join(f"""'{{"id": {id}, "amount": {amount}}}'""" for id, amount in rows)
    own = "variant_get(_row_data, '$.id', 'int')"
    ids = ", ".join(str(id) for id, _ in rows)
    row = f"parse_json(array({values})[int(array_position(array({ids}), {own})) - 1])"
    sql = f"UPDATE main.ops.dlq SET _row_data = {row}, _dlq_status = 'fixed' WHERE {own} IN ({ids})"
    project.run(["query", sql])


def test_each_row_is_in_one_place_and_a_fix_is_recycled_once(project):
    landed = files("v_all", "payments", "id INT, amount DECIMAL(9,2)")
    project.write(flowgroup("pay", "pay", landed, *checked("payments", "v_all")))
    project.write({"rules.yaml": "amount >= 0: {name: positive, action: drop}"})
    twice = [{"id": 4, "amount": -4}] * 2
    first = {"id": 1, "amount": 1}, {"id": 2, "amount": -2}, {"id": 3, "amount": None}, *twice
    project.write(land("payments/1.json", *first)).run("run")
    waiting = [(id, "quarantined", "positive") for id in (2, 3, 4, 4)]
    assert project.rows(WHERE_EACH_IS) == [(1, "clean", "1.00"), *waiting]

    fix(project, (2, 2.5), (3, '"three"'))
    project.write(land("payments/2.json", {"id": 5, "amount": 5}, {"id": 6, "amount": "six"}))
    project.run("run")
    after = [
        (1, "clean", "1.00"),
        (2, "clean", "2.50"),
        (2, "fixed", "positive"),
        (3, "quarantined", "positive,type of amount"),
        *waiting[2:],
        (5, "clean", "5.00"),
        (6, "quarantined", "positive"),
    ]
    assert project.rows(WHERE_EACH_IS) == after

    fix(project, (2, 99), (3, 3))
    after[3:4] = [(3, "clean", "3.00"), (3, "fixed", "positive,type of amount")]
    for command in ("run", "run --full-refresh"):
        project.run(command)
        assert project.rows(WHERE_EACH_IS) == after


def test_a_recycled_row_keeps_each_value_and_its_own_table(project):
    values = """
        1234567890123456789L AS long, 0.1D AS double, 0.1F AS float, double('NaN') AS nan,
        12345678901234567890.123456789BD AS decimal, DATE'2024-02-29' AS `a.date`,
        TIMESTAMP'2024-02-29 01:02:03.456789' AS time, TIMESTAMP_NTZ'2024-02-29 01:02:03.4' AS ntz,
        X'00ff' AS bytes, true AS flag, '{"a": "b"}' AS text, '007' AS code, int(NULL) AS nothing,
        array(1, NULL) AS list, map('k', 1.50) AS map, parse_json('{"v": [1]}') AS variant,
        named_struct('at', TIMESTAMP'2024-02-29 01:02:03.456789', 'b', X'01') AS struct
    """
    rich = transform("v_rich", "v", sql=f"SELECT amount, {values} FROM STREAM(v)")
    actions = load("v"), rich, *checked("rich", "v_rich"), *checked("plain", "v")
    project.write(flowgroup("pay", "pay", *actions))
    project.write({"seeds/raw.sales.orders.csv": "amount\n1\n-1\n"})
    project.write({"rules.yaml": "amount > 0: {name: positive, action: drop}"}).run("run")
    row = """parse_json(replace(to_json(_row_data), '"amount":-1', '"amount":2'))"""
    mine = "_dlq_source_table = 'main.sales.rich'"
    project.run(["query", f"UPDATE dlq SET _row_data = {row}, _dlq_status = 'fixed' WHERE {mine}"])

    project.run("run")

    clean, recycled = project.rows("SELECT rich.*, plain.amount FROM rich, plain ORDER BY 1")
    assert (clean[0], clean[-1]) == (1, 1) and recycled == (2, *clean[1:])
