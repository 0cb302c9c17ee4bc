import pytest

from tests.support import flowgroup, write

pytestmark = pytest.mark.spark

TESTS = """
    unit_tests:
      - name: nested_values
        target: t
        given:
          - {input: crm.sales.people, rows: [{id: 1}, {ID: 2}]}
        expect:
          rows:
            - {id: 1, m: {a: [0.3], b: null}, s: {k: 1}}
            - {id: 2, m: {a: [0.3], b: null}, s: {k: 2}}
      - name: misspelt_field
        target: t
        given:
          - {input: crm.sales.people, rows: [{id: null}], schema: id INT}
        expect: {rows: [{s: {kk: 1}}]}
      - name: unclosed_quote
        target: t
        given:
          - {input: crm.sales.people, rows: [], schema: "id 'INT"}
        expect: {rows: []}
      - name: too_many_digits
        target: t
        given:
          - {input: crm.sales.people, rows: [{id: 1.004}], schema: "id DECIMAL(5, 2)"}
        expect: {rows: []}
"""


def test_nested_values_are_compared_by_meaning_and_faults_have_a_line(project):
    sql = """SELECT id, map('b', NULL, 'a', array(0.1D + 0.2D)) AS m, named_struct('k', id) AS s
        FROM crm.sales.people"""
    table = write("t", None, "materialized_view", sql=sql)
    project.write(flowgroup("p", "f", table) | {"unit_tests/t.yaml": TESTS})
    output = project.run("test", exit=1).output
    assert "passed  nested_values" in output and "1 test passed, 3 failed" in output
    assert "'1.004' in the column 'id' is not of type decimal(5,2)" in output
    assert "is not of type struct<k:int>\n  --> unit_tests/t.yaml:14:" in output
    assert "is not closed, in: id 'INT\n  --> unit_tests/t.yaml:18:" in output
