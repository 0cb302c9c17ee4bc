import pytest

from tests.run.support import files, land, transform
from tests.support import flowgroup, write

pytestmark = pytest.mark.spark

WHERE_EACH_IS = """
    SELECT id, 'clean' AS place, string(amount) AS detail FROM main.sales.payments
    UNION ALL
    SELECT variant_get(_row_data, '$.id', 'int'), _dlq_status,
      array_join(_dlq_failed_rules.name, ',')
    FROM main.ops.dlq ORDER BY ALL
"""


def fix(project, *rows):
    values = ", ".join(f"""'{{"id": {id}, "amount": {amount}}}'""" for id, amount in rows)
    own = "variant_get(_row_data, '$.id', 'int')"
    ids = ", ".join(str(id) for id, _ in rows)
    row = f"parse_json(array({values})[int(array_position(array({ids}), {own})) - 1])"
    sql = f"UPDATE main.ops.dlq SET _row_data = {row}, _dlq_status = 'fixed' WHERE {own} IN ({ids})"
    project.run(["query", sql])


def test_each_row_is_in_one_place_and_a_fix_is_recycled_once(project):
    check = transform(
        "v_good",
        "v_all",
        "data_quality",
        expectations_file="rules.yaml",
        mode="quarantine",
        quarantine={"dlq_table": "main.ops.dlq", "source_table": "main.sales.payments"},
    )
    load = files("v_all", "payments", "id INT, amount DECIMAL(9,2)")
    project.write(flowgroup("pay", "pay", load, check, write("payments", "v_good")))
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
