import json
import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lhp.emit import annotated
from tests.support import flowgroup, load, write

FILES = {
    "substitutions/dev.yaml": """
        dev:
          catalog: dev
          root: /Volumes/${catalog}
          reader: {header: true}
    """,
    "presets/p.yaml": """
        name: p
        defaults:
          write_actions:
            streaming_table:
              catalog: ${catalog}
              schema: from_preset
    """,
    "templates/t.yaml": """
        parameters:
          - {name: table}
          - {name: format, default: csv}
        actions:
          - name: load
            type: load
            source:
              type: cloudfiles
              path: ${root}/{{ table | lower }}
              format: "{{ format }}"
              options: ${reader}
              reader_options: {"{{ table }}.key": "${secret:s/k}"}
            target: v
          - name: write
            type: write
            source: v
            write_target: {type: streaming_table, schema: from_template, table: t}
    """,
    "blueprints/b.yaml": """
        name: b
        parameters: [{name: site}]
        flowgroups:
          - pipeline: raw
            flowgroup: orders
            variables:
              entity: orders_%{site}
            presets: [p]
            use_template: t
            template_parameters:
              table: "%{entity}"
    """,
    "pipelines/eu.yaml": "use_blueprint: b\nparameters:\n  site: EU\n",
}


@pytest.fixture
def shop(project):
    return project.write(FILES)


def sources(project, *path):
    (shown,) = json.loads(project.run("show orders --format json").stdout)
    (value,) = (value for value in shown["values"] if value["path"] == ["actions", *path])
    return [tuple(source.values()) for source in value["sources"]]


def test_a_value_is_followed_through_every_step(shop):
    assert sources(shop, 0, "source", "path") == [
        ("template", "templates/t.yaml", 9),
        ("template parameter table", "blueprints/b.yaml", 11),
        ("token root", "substitutions/dev.yaml", 3),
        ("variable entity", "blueprints/b.yaml", 7),
        ("token catalog", "substitutions/dev.yaml", 2),
        ("blueprint parameter site", "pipelines/eu.yaml", 3),
    ]


def test_the_value_that_won_is_credited(shop):
    assert sources(shop, 1, "write_target", "schema") == [("preset", "presets/p.yaml", 6)]
    assert sources(shop, 1, "write_target", "mode") == [("default",)]
    assert sources(shop, 1, "source", 0) == [("template", "templates/t.yaml", 16)]
    format_default = ("template parameter format", "templates/t.yaml", 3)
    assert sources(shop, 0, "source", "format")[1] == format_default


def test_values_under_a_token_or_a_computed_key_are_no_defaults(shop):
    assert sources(shop, 0, "source", "options", "header")[1][0] == "token reader"
    assert sources(shop, 0, "source", "reader_options", "orders_EU.key")[0][0] == "template"


def test_an_own_value_beats_the_preset(shop):
    shop.write(flowgroup("raw", "own", load("w"), write("t2", "w"), presets=["p"]))
    (line,) = (x for x in shop.run("show own").stdout.splitlines() if " schema:" in x)
    assert line.split()[:3] == ["schema:", "sales", "#"]
    assert line.split()[3].startswith("pipelines/raw/own.yaml:")


def test_a_secret_shows_as_its_reference(shop, monkeypatch):
    monkeypatch.setenv("LHP_SECRET_S_K", "hunter2")
    for style in ("yaml", "json"):
        output = shop.run(f"show orders --format {style}").output
        assert "${secret:s/k}" in output
        assert "hunter2" not in output


def test_what_is_shown_compiles_to_the_same_code(project):
    def code():
        return {f.name: f.code.partition("\n")[2] for f in project.compile().flowgroups}

    (project.root / "lhp.yaml").unlink()
    project.run("init shop --sample --no-git")
    before = code()
    layers = ("bronze", "silver", "gold")
    shown = {f"pipelines/{n}.yaml": project.run(f"show retail_{n}").stdout for n in layers}
    for folder in ("pipelines", "templates", "presets", "blueprints"):
        shutil.rmtree(project.root / folder)
    project.write(shown)
    assert len(before) == 9
    assert code() == before


def test_a_name_in_several_pipelines(project):
    for pipeline in "ab":
        project.write(flowgroup(pipeline, "same", load("v"), write(pipeline, "v")))
    for flags, expected in (("", ["a", "b"]), ("-p b", ["b"])):
        shown = yaml.safe_load_all(project.run(f"show same {flags}").stdout)
        assert [document["pipeline"] for document in shown] == expected


def test_an_unknown_name_gets_a_suggestion(shop):
    assert "Did you mean 'orders'?" in shop.run("show order", exit=1).stderr


def test_a_broken_file_matters_only_if_the_name_is_not_found(shop):
    shop.write({"pipelines/broken.yaml": "a: [\n"})
    shop.run("show orders")
    assert "pipelines/broken.yaml" in shop.run("show broken", exit=1).stderr


def test_its_own_errors_are_reported(project):
    project.write(flowgroup("p", "f", load("v", table="${missing}.a.b")))
    result = project.run("show f", exit=1)
    assert (result.stdout, "LHP-CFG-010" in result.stderr) == ("", True)


TEXT = st.text() | st.text(" \n\t#:-'\"a\u2028") | st.just("word " * 3000)


@given(st.dictionaries(TEXT, st.lists(TEXT, min_size=1, max_size=3), max_size=3))
def test_comments_never_change_the_data(data):
    comments = {(key, i): "from here" for key, items in data.items() for i in range(len(items))}
    text = annotated.dump(data, comments)
    assert yaml.safe_load(text) == data
    assert text.count("# from here") == len(comments)
