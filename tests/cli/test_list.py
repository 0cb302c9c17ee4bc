import re

from tests.support import load

BLUEPRINT = """
    name: site
    version: 1.10
    parameters: [{name: site, required: true}]
    flowgroups:
      - {pipeline: "%{site}_raw", flowgroup: a, use_template: t}
      - {pipeline: "%{site}_raw", flowgroup: b, use_template: t}
      - {pipeline: shared, flowgroup: "%{site}", use_template: t}
"""


def rows(result):
    return [re.split(r"  +", line) for line in result.stdout.splitlines() if line]


def test_presets(project):
    project.write(
        {
            "presets/a.yaml": "name: bronze\nextends: base\ndescription: |\n  Two\n  lines.\n",
            "presets/deep/b.yml": "name: base\nversion: 1.10\n",
        }
    )
    assert rows(project.run("list presets"))[1:] == [
        ["base", "1.10", "-", "presets/deep/b.yml"],
        ["bronze", "-", "base", "presets/a.yaml", "Two lines."],
    ]


def test_templates_go_by_the_name_that_flowgroups_use(project):
    parameters = [{"name": "table", "required": True}, {"name": "mode", "default": "batch"}]
    template = {"name": "Nice", "parameters": parameters, "actions": [load("v")]}
    listed = rows(project.write({"templates/in/t.yaml": template}).run("list templates"))
    assert listed[1] == ["in/t", "-", "1", "templates/in/t.yaml"]
    assert listed[3:] == [["in/t", "table", "(required)"], ["in/t", "mode", "batch"]]


def test_blueprints_with_their_instances(project):
    project.write(
        {
            "blueprints/site.yaml": BLUEPRINT,
            "pipelines/eu.yaml": "use_blueprint: site\nparameters: {site: eu}\n",
            "pipelines/old.yaml": "blueprint: site\nsite: us\n---\nblueprint: site\nsite: uk\n",
        }
    )
    assert rows(project.run("list blueprints"))[1][:4] == ["site", "1.10", "3", "3"]
    assert "eu.yaml" not in project.run("list blueprints").stdout
    assert rows(project.run("list blueprints --instances"))[-3:] == [
        ["site", "pipelines/eu.yaml", "3", "eu_raw, shared"],
        ["site", "pipelines/old.yaml", "3", "shared, us_raw"],
        ["site", "pipelines/old.yaml", "3", "shared, uk_raw"],
    ]


def test_a_broken_file_fails_the_list_and_hides_no_other(project):
    project.write({"presets/a.yaml": "name: good\n", "presets/b.yaml": "name: x\nextend: good\n"})
    result = project.run("list presets", exit=1)
    assert [row[0] for row in rows(result)] == ["Name", "good"]
    assert "presets/b.yaml:2" in result.stderr


def test_nothing_to_list(project):
    for what in ("presets", "templates", "blueprints"):
        assert project.run(f"list {what}").stdout == f"There are no {what}.\n"


def test_a_description_cannot_steer_the_terminal(project):
    project.write({"presets/a.yaml": {"name": "a", "description": "\x1b[2J"}})
    assert rows(project.run("list presets"))[1][-1] == r"\x1b[2J"
