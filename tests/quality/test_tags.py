"""Unity Catalog tags: what is accepted, and what the generated hook asks of a workspace."""

from types import SimpleNamespace
from urllib.parse import unquote

import pytest

from tests.core.contract import assert_formatted
from tests.quality.hook_support import flow_event, load_hook, update_event
from tests.support import flowgroup, load, write

HOOK = "generated/dev/silver/_uc_tagging_hook.py"
API = "/api/2.1/unity-catalog/entity-tag-assignments"
ORDERS = ("tables", "main.sales.orders")


class NotFound(Exception):
    pass


class Catalog:
    """The Entity Tag Assignments API, with pages of one tag after an empty one."""

    def __init__(self):
        self.tags = {ORDERS: {}}
        self.automatic, self.governed, self.changes = set(), set(), []

    def do(self, method, path, query=None, body=None):
        if path == "/api/2.0/pipelines/p-1":
            return {"spec": {"catalog": "main", "schema": "sales"}}
        if method == "POST":
            assert path == API
            kind, name, key = body["entity_type"], body["entity_name"], [body["tag_key"]]
        else:
            assert not set(path) & set("?# ")
            kind, name, word, *key = map(unquote, path.removeprefix(f"{API}/").split("/"))
            assert word == "tags"
        if (kind, name) not in self.tags:
            raise NotFound("it does not exist")
        tags = self.tags[kind, name]
        if method == "GET":
            return self.page(tags, int(query.get("page_token", -1)))
        (key,) = key
        if key in self.governed:
            raise PermissionError("no ASSIGN")
        assert (key in tags) == (method != "POST")
        assert query == ({"update_mask": "tag_value"} if method == "PATCH" else None)
        self.changes.append((method, key))
        if method == "DELETE":
            del tags[key]
        else:
            tags[key] = body["tag_value"]
        return {}

    def page(self, tags, index):
        page = {"next_page_token": str(index + 1)} if index + 1 < len(tags) else {}
        if index >= 0:
            key = list(tags)[index]
            found = {"tag_key": key} | ({"tag_value": tags[key]} if tags[key] else {})
            if key in self.automatic:
                found["source_type"] = "TAG_ASSIGNMENT_SOURCE_TYPE_SYSTEM_DATA_CLASSIFICATION"
            page["tag_assignments"] = [found]
        return page


@pytest.fixture
def catalog():
    return Catalog()


@pytest.fixture
def start(project, catalog, monkeypatch):
    """Generates the project, and gives the hook of a new update."""

    def start():
        project.run("generate -e dev")
        assert_formatted(project.read(HOOK))
        modules = {
            "databricks.sdk": SimpleNamespace(
                WorkspaceClient=lambda: SimpleNamespace(api_client=catalog)
            ),
            "databricks.sdk.errors": SimpleNamespace(NotFound=NotFound),
        }
        return load_hook(project.root / HOOK, monkeypatch, modules)

    return start


def orders(project, files=(), **target):
    project.write({"substitutions/dev.yaml": "dev: {team: ops}\n", **dict(files)})
    return project.write(flowgroup("silver", "orders", load("v"), write("orders", "v", **target)))


def test_tags_arrive_as_typed(project, catalog, start):
    text = """
        tags:
          owner: ${team}
          pii:
          cost/center 100%?#: 010
          it's "so" \\: a\\b 'c' "d" {e}, f=g
          class.名前: NO
          1.10: true
        columns:
          - {name: Unit price €, tags: {unit: 2024-01-01}}
          - {name: id}
    """
    orders(project, {"schemas/orders.yaml": text}, tags_file="schemas/orders.yaml")
    column = ("columns", "main.sales.orders.Unit price €")
    catalog.tags[column] = {}
    start()[0](update_event("RUNNING"))
    assert catalog.tags[column] == {"unit": "2024-01-01"}
    assert catalog.tags[ORDERS] == {
        "owner": "ops",
        "pii": "",
        "cost/center 100%?#": "010",
        'it\'s "so" \\': "a\\b 'c' \"d\" {e}, f=g",
        "class.名前": "NO",
        "1.10": "true",
    }


def test_only_differences_are_sent(project, catalog, start):
    orders(project, tags={"same": "1", "bare": None, "a/b?": "new", "added": "x"})
    catalog.tags[ORDERS] = {"other": "kept", "same": "1", "bare": "", "a/b?": "old"}
    hook, settings = start()
    for state in ("INITIALIZING", "RUNNING", "COMPLETED"):
        hook(update_event(state))
    assert catalog.changes == [("PATCH", "a/b?"), ("POST", "added")]
    assert catalog.tags[ORDERS]["other"] == "kept"
    assert settings == {"max_allowable_consecutive_failures": None}


@pytest.mark.parametrize("tags", [{"team": "a"}, {}])
def test_undeclared_tags_are_removed_on_request(project, catalog, start, tags):
    settings = {"remove_undeclared_tags": True, "max_allowable_consecutive_failures": 0}
    orders(project, {"lhp.yaml": {"name": "shop", "uc_tagging": settings}}, tags=tags)
    catalog.tags[ORDERS] = {"old #1": "x", "class.email": ""}
    catalog.automatic.add("class.email")
    hook, registered = start()
    hook(update_event("RUNNING"))
    assert catalog.tags[ORDERS] == {"class.email": ""} | tags
    assert registered == {"max_allowable_consecutive_failures": 0}


def test_a_table_is_tagged_once_it_exists(project, catalog, start):
    orders(project, tags={"team": "a"})
    catalog.tags.clear()
    hook, _ = start()
    hook(update_event("RUNNING"))
    catalog.tags[ORDERS] = {}
    hook(flow_event("main.sales.other", "COMPLETED"))
    assert catalog.tags[ORDERS] == {}
    hook(flow_event("main.sales.orders", "COMPLETED"))
    assert catalog.tags[ORDERS] == {"team": "a"}


def test_a_table_that_never_appears_is_reported_once(project, catalog, start):
    orders(project, tags={"team": "a"})
    catalog.tags.clear()
    hook, _ = start()
    with pytest.raises(RuntimeError, match=r"main\.sales\.orders: it does not exist"):
        hook(update_event("STOPPING"))
    hook(update_event("CANCELED"))


def test_a_refused_tag_stops_no_other(project, catalog, start):
    orders(project, tags={"secret": "", "team": "a"})
    catalog.governed.add("secret")
    with pytest.raises(RuntimeError, match="'secret': no ASSIGN"):
        start()[0](update_event("RUNNING"))
    assert catalog.tags[ORDERS] == {"team": "a"}


def test_a_short_name_is_completed_by_the_pipeline(project, catalog, start):
    orders(project, tags={"team": "a"}, catalog=None, schema=None)
    start()[0](update_event("RUNNING"))
    assert catalog.tags[ORDERS] == {"team": "a"}


def test_a_sandbox_tags_its_own_table(project):
    profile = "sandbox: {namespace: ann, pipelines: [silver]}\n"
    orders(project, {".lhp/profile.yaml": profile}, tags={"team": "a"})
    project.run("generate -e dev --sandbox")
    assert '["main", "sales", "ann_orders"]' in project.read(HOOK)


def test_the_hook_goes_when_nothing_needs_it(project):
    orders(project, tags={"team": "a"}).run("generate -e dev")
    assert HOOK in project.snapshot()
    orders(project, tags={}).run("generate -e dev")
    assert HOOK not in project.snapshot()
    orders(project, {"lhp.yaml": "name: shop\nuc_tagging: {enabled: false}\n"}, tags={"a-b": ""})
    project.run("generate -e dev")
    assert HOOK not in project.snapshot()


@pytest.mark.parametrize(
    ("target", "file", "code"),
    [
        ({"tags": {"cost-center": "1"}}, "", "CFG-066"),
        ({"tags": {"": "1"}}, "", "CFG-066"),
        ({"tags": {"a": "padded "}}, "", "CFG-066"),
        ({"tags": {"a": "x" * 257}}, "", "CFG-066"),
        ({"tags": {f"t{n}": "" for n in range(51)}}, "", "VAL-220"),
        ({"tags": {"a": "b"}, "private": True}, "", "VAL-107"),
        ({"tags": {"a": "b"}, "tags_file": "t.yaml"}, "", "VAL-106"),
        ({"tags_file": "none.yaml"}, "", "IO-001"),
        ({"tags_file": "t.yaml"}, "", "VAL-107"),
        ({"tags_file": "t.yaml"}, "table: customers", "CFG-068"),
        ({"tags_file": "t.yaml"}, "columns: [{name: a, tags: {'x=y': }}]", "CFG-066"),
        ({"tags_file": "t.yaml"}, "columns: [{name: a}, {name: A}]", "CFG-116"),
        ({"table_schema": "t.yaml"}, "columns: [{name: a, type: INT, tags: {b: }}]", "CFG-069"),
    ],
)
def test_faults(project, target, file, code):
    assert orders(project, {"t.yaml": file}, **target).codes() == [f"LHP-{code}"]


def test_a_secret_is_no_tag(project):
    result = orders(project, tags={"a": "${secret:s/k}"}).run("validate -e dev", exit=1)
    assert "secret" in result.output
