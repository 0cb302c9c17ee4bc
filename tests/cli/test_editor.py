import json

import pytest
import yaml
from jsonschema import Draft7Validator
from referencing import Registry, Resource

from lhp.emit import editor
from lhp.project.layout import glob_pattern
from lhp.project.schemas import action_kinds
from tests.support import REPOSITORY, flowgroup, load, write

SCHEMAS = {path.rpartition("/")[2]: json.loads(t) for path, t in editor.schema_files().items()}
REGISTRY = Registry().with_resources((n, Resource.from_contents(s)) for n, s in SCHEMAS.items())
PLACES = json.loads(editor.settings_files()[editor.SETTINGS])["yaml.schemas"]
SHIPPED = [REPOSITORY / "examples/retail", REPOSITORY / "templates/init/project"]


def schema_for(path):
    for schema, patterns in PLACES.items():
        if any(glob_pattern(pattern).fullmatch(path) for pattern in patterns):
            return SCHEMAS[schema.rpartition("/")[2]]
    return None


def accepts(path, document):
    return Draft7Validator(schema_for(path), registry=REGISTRY).is_valid(document)


def accepts_action(action):
    return accepts("pipelines/a.yaml", {"pipeline": "p", "flowgroup": "f", "actions": [action]})


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_is_a_valid_schema(name):
    Draft7Validator.check_schema(SCHEMAS[name])


@pytest.mark.parametrize("root", SHIPPED, ids=lambda root: root.name)
def test_the_shipped_projects_are_accepted(root):
    paths = [path.relative_to(root).as_posix() for path in root.rglob("*.yaml")]
    assert {p.partition("/")[0] for p in paths if not schema_for(p)} <= {"schemas"}
    for path in filter(schema_for, paths):
        for document in yaml.safe_load_all((root / path).read_text()):
            assert accepts(path, document), path


def test_every_kind_of_action_is_known():
    kinds = {f"{family}.{kind}" for family, own in action_kinds().items() for kind in own}
    assert SCHEMAS["lhp-action.json"]["definitions"].keys() == kinds


CDC = {"keys": "id", "sequence_by": ["at"], "scd_type": "2"}


@pytest.mark.parametrize(
    "action",
    [
        write("t", "v", mode="CDC", cdc_config=CDC),
        write("t", ["v"], create_table="Yes", cluster_columns="id", table_properties={"a": 1.5}),
        write("t", {"view": "v"}, comment=None),
        write("t", "v", create_table="${yes}", partition_columns="${list}", spark_conf="${map}"),
        write("t", "v", kind="Streaming_Table", mode="%{mode}"),
        write(2024, "v"),
        load("größe", readMode="${mode}"),
    ],
)
def test_what_validation_takes_is_accepted(project, action):
    tokens = {"yes": True, "list": ["a"], "map": {"a": "b"}, "mode": "stream"}
    project.write({"substitutions/dev.yaml": {"dev": tokens}})
    project.write(flowgroup("p", "f", load("v"), action, variables={"mode": "standard"}))
    assert project.compile().ok
    assert accepts_action(action)


def test_jinja_may_stand_anywhere_in_a_template():
    action = write("{{ t }}", "{{ v }}", cdc_config="{{ cdc }}", private="{{ p }}")
    action["write_target"]["{{ key }}"] = 1
    assert accepts("templates/t.yaml", {"actions": [action, load("v_{{ t }}"), "{{ more }}"]})


def test_keys_that_a_preset_may_give_are_not_asked_for():
    assert accepts_action({"name": "a", "type": "load", "source": {"type": "kafka"}, "target": "v"})


@pytest.mark.parametrize(
    "action",
    [
        {"type": "load"},
        load("v") | {"type": "lode"},
        load("v", readMode="streem"),
        load("my view"),
        load("v", source={"type": "deltas"}),
        load("v", source={"type": "delta", "tabel": "t"}),
        write("t", "v", create_table="maybe"),
        write("t", "v", cdc_config=CDC | {"scd_type": 3}),
        write("t", "v", kind="materialized_view", cdc_config=CDC),
        write("t", "v", kind="sink", sink_type="kafka"),
    ],
)
def test_mistakes_are_marked(action):
    assert not accepts_action(action)


def test_mistakes_are_marked_in_each_kind_of_file():
    bad = {"pipeline": "p", "flowgroup": "f", "actions": [load("v", readMode="streem")]}
    assert not accepts("pipelines/a.yml", {"flowgroups": [bad]})
    assert not accepts("pipelines/a.yml", {"use_blueprint": "b", "parameter": {}})
    assert not accepts("blueprints/b.yaml", {"name": "b", "flowgroups": [bad]})
    assert not accepts("expectations/e.yaml", {"id > 0": {"action": "explode"}})
    defaults = {"write_actions": {"streaming_table": {"table_propertys": {}}}}
    assert not accepts("presets/p.yaml", {"name": "p", "defaults": defaults})


def test_the_command_wires_up_a_project_and_refreshes_it(project):
    project.run("schemas")
    fresh = project.snapshot()
    assert all(path.removeprefix("./") in fresh for path in PLACES)
    path = f"{editor.FOLDER}/lhp-action.json"
    project.write({path: fresh[path].replace(b"cloudfiles", b"older")}).run("schemas")
    assert project.snapshot() == fresh


def test_own_settings_are_kept_and_the_addition_is_printed(project):
    mine = '{\n  // mine\n  "editor.tabSize": 2\n}\n'
    assert '"yaml.schemas"' in project.write({editor.SETTINGS: mine}).run("schemas").stdout
    assert project.read(editor.SETTINGS) == mine
