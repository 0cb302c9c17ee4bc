import shutil

import pytest

from tests.graph.support import CONFIG, config

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser):
    """Opens a config's page, which may neither fail nor fetch anything."""
    page, errors, requests = browser.new_page(offline=True), [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.add(request.url))

    def show(project):
        project.run(f"graph {CONFIG} --format html -o graph.html")
        page.goto((project.root / "graph.html").as_uri())
        return page

    yield show
    assert not errors and requests == {page.url}
    page.close()


def box(page, name):
    return page.locator("#world").get_by_label(name, exact=True)


def names(page, selector=".node"):
    return sorted(page.locator(selector).evaluate_all("all => all.map(node => node.ariaLabel)"))


def test_waves_are_columns(show, tables):
    page = show(tables)
    order = ("bronze.orders", "bronze.customers", "silver.orders", "gold.fact_sales")
    first, beside, second, third = (box(page, name).bounding_box() for name in order)
    assert first["x"] == beside["x"] < second["x"] < third["x"]
    assert abs(first["y"] - beside["y"]) > first["height"]
    assert page.locator(".edge").count() == 4


def test_a_click_shows_upstream_downstream_and_source_line(show, tables):
    page = show(tables)
    box(page, "silver.orders").click()
    assert names(page, ".node.up") == ["bronze.orders"]
    assert names(page, ".node.down") == ["gold.fact_sales"]
    assert "pipeline.yaml:18\norders:" in page.inner_text("#details")
    page.click("#open")
    assert names(page) == ["bronze.orders", "gold.fact_sales", "silver.orders"]
    page.go_back()
    assert page.inner_text("#summary") == "5 tables · 3 waves"


def test_search(show, tables):
    page = show(tables)
    page.keyboard.press("/")
    page.keyboard.type("ORDERS")
    assert names(page, ".node.match") == ["bronze.orders", "silver.orders"]
    page.keyboard.type(" silver\n")
    assert names(page, ".node.chosen") == ["silver.orders"]


def test_pan_and_zoom(show, tables):
    page = show(tables)
    before = box(page, "silver.orders").bounding_box()
    page.mouse.move(300, 600)
    page.mouse.down()
    page.mouse.move(350, 600)
    page.mouse.up()
    assert box(page, "silver.orders").bounding_box()["x"] == pytest.approx(before["x"] + 50, abs=1)
    page.click("#in")
    assert box(page, "silver.orders").bounding_box()["width"] > before["width"] * 1.3
    page.click("#fit")
    assert box(page, "silver.orders").bounding_box() == before


def test_names_stay_text(show, folder):
    name, outside = "a.<b>&amp;", "</script><i>x"
    table = {"logic": "x.sql", "depends_on": "auto"}
    page = show(folder.write(config({name: table}) | {"x.sql": f"TABLE z.`{outside}`"}))
    box(page, name).click()
    assert page.inner_text("h2") == name and outside in page.inner_text("#details")
    assert not page.locator("b, i").count()


def test_four_thousand_tables_open_on_their_groups(show, folder):
    every = {
        f"l{n // 40}.t{n}": {"logic": "x.sql", "depends_on": [f"t{n - 40}"] * (n % 160 >= 40)}
        for n in range(4000)
    }
    page = show(folder.write(config(every)))
    assert page.inner_text("#summary") == "100 layers · 4 waves"
    box(page, "l0").dblclick()
    assert page.inner_text("#summary") == "80 tables · 2 waves"
    page.fill("#search", "t3999")
    page.keyboard.press("Enter")
    assert names(page) == ["l96.t3879", "l97.t3919", "l98.t3959", "l99.t3999"]
