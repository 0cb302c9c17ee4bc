import json

import pytest

from tests.core.contract import resources
from tests.graph.support import CONFIG, config, drawn, parents
from tests.support import flowgroup, load, write


@pytest.fixture
def shop(project):
    project.write(flowgroup("one", "first", load("v"), write("a", "v")))
    return project.write(flowgroup("two", "second", load("w", "main.sales.a"), write("b", "w")))


@pytest.mark.parametrize(
    ("style", "text"),
    [
        ("text", "Wave 0\n  main.sales.a\nWave 1\n  main.sales.b  (depends on: main.sales.a)\n"),
        ("mermaid", "graph LR\n  n0[main.sales.a] --> n1[main.sales.b]\n"),
        ("dot", '  "main.sales.a" -> "main.sales.b";\n}\n'),
    ],
)
def test_format(shop, style, text):
    assert shop.run(f"graph --format {style}").stdout.endswith(text)


def test_levels(shop):
    assert drawn(shop, "")["main.sales.a"]["external_sources"] == ["raw.sales.orders"]
    assert parents(shop, "--level pipeline") == {"one": [], "two": ["one"]}
    assert parents(shop, "--level flowgroup")["two.second"] == ["one.first"]
    assert parents(shop, "--level action")["two.second.load_w"] == ["one.first.write_a"]


def test_names_stay_text(folder):
    folder.write(config({'a.x"]<b>&': {"logic": "x.sql"}}))
    assert [*drawn(folder)] == ['a.x"]<b>&']
    mermaid = folder.run(f"graph {CONFIG} --format mermaid").stdout
    assert 'n0["a.x#34;#93;#60;b#62;#38;"]' in mermaid
    assert r'[label="a.x\"]<b>&amp;"]' in folder.run(f"graph {CONFIG} --format dot").stdout


def test_dag_writes_reports_and_a_job(shop):
    shop.run("dag")
    assert {path.name for path in shop.root.glob(".lhp/dependencies/*")} == {
        "flowgroup_dependencies.dot",
        "pipeline_dependencies.dot",
        "pipeline_dependencies.json",
        "pipeline_dependencies.txt",
        "shop_orchestration.job.yml",
    }
    report = json.loads(shop.read(".lhp/dependencies/pipeline_dependencies.json"))
    assert report["execution_stages"] == [["one"], ["two"]]
    assert report["pipelines"]["two"]["depends_on"] == ["one"]
    assert report["external_sources"] == ["raw.sales.orders"]
    assert "    └── two" in shop.read(".lhp/dependencies/pipeline_dependencies.txt")
    last = resources(shop.root)["shop_orchestration"]["tasks"][-1]
    assert last["depends_on"] == [{"task_key": "one_pipeline"}]


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("--format job,json -o out -j night", "out/night.job.yml out/pipeline_dependencies.json"),
        ("--format job -b", "resources/shop_orchestration.job.yml"),
        ("--format job,text -o out -p two", "out/pipeline_dependencies.txt"),
    ],
)
def test_dag_options(shop, options, files):
    before = shop.snapshot()
    shop.run(f"dag {options}")
    assert shop.snapshot().keys() - before.keys() == set(files.split())
