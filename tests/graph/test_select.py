import pytest

from tests.graph.support import CONFIG, drawn
from tests.support import flowgroup, load, write

NAMES = {
    "bc": "bronze.customers",
    "bo": "bronze.orders",
    "so": "silver.orders",
    "dim": "gold.dim_customer",
    "fact": "gold.fact_sales",
}


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("--select fact_sales", "fact"),
        ("--select '`Silver`.ORDERS'", "so"),
        ("--select 'silver.orders, dim_customer'", "so dim"),
        ("--select 'silver.orders dim_customer+' --select customers", "so dim fact bc"),
        ("--select +silver.orders", "bo so"),
        ("--select 1+fact_sales", "so dim fact"),
        ("--select bronze.orders+", "bo so fact"),
        ("--select bronze.orders+1", "bo so"),
        ("--select @silver.orders", "bc bo so dim fact"),
        ("--select '*.orders'", "bo so"),
        ("--select gold", "dim fact"),
        ("--select layer:bronze", "bc bo"),
        ("--select tag:crm", "bc dim"),
        ("--select 'tag:sales,gold.*'", "fact"),
        ("--select path:logic", "so dim fact"),
        ("--select path:./logic/orders.sql+", "so fact"),
        ("--exclude customers+", "bo so"),
        ("--tag crm --tag sales --select silver.orders,customers", "so bc"),
        ("--tag crm --with-dependents", "bc dim fact"),
        ("--select fact_sales --with-ancestors --exclude-tag crm", "bo so fact"),
    ],
)
def test_selection(tables, options, chosen):
    assert drawn(tables, f"{CONFIG} {options}").keys() == {NAMES[n] for n in chosen.split()}


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--select fact_sale", "The nearest: fact_sales"),
        ("--exclude fact_sale", "The nearest: fact_sales"),
        ("--tag cmr", "The nearest: crm"),
        ("--select orders", "could be bronze.orders or silver.orders"),
        ("--select tags:crm", "Did you mean 'tag'"),
        ("--select fact_sales --tag crm", "together they leave nothing"),
    ],
)
def test_a_selection_that_is_wrong_says_why(tables, options, says):
    assert says in tables.run(f"graph {CONFIG} {options}", exit=1).output


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("--select pipeline:two", ["main.sales.b"]),
        ("--select flowgroup:first+", ["main.sales.a", "main.sales.b"]),
        ("--select path:pipelines/one", ["main.sales.a"]),
        ("--select tag:team=crm", ["main.sales.b"]),
        ("--level pipeline --select sales.b", ["two"]),
        ("--level flowgroup --select +second", ["one.first", "two.second"]),
        ("--level action --select write_a+1", ["one.first.write_a", "two.second.load_w"]),
    ],
)
def test_selection_among_flowgroups(project, options, chosen):
    tagged = write("b", "w", tags={"team": "crm"})
    project.write(flowgroup("one", "first", load("v"), write("a", "v")))
    project.write(flowgroup("two", "second", load("w", "main.sales.a"), tagged))
    assert [*drawn(project, options)] == chosen
