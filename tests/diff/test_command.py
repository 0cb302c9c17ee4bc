"""The options of `lhp diff`, and how it uses git."""

import json
import shutil

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from lhp.cli import diff_markdown
from tests.diff.support import SHOP, Repository, git
from tests.support import REPOSITORY, Workspace, flowgroup, load, write

LATEST, REVENUE = "pipelines/latest.yaml", "pipelines/revenue.yaml"
REKEYED = [("full_refresh", "latest")]


@pytest.fixture
def shop(tmp_path):
    return Repository(tmp_path / "shop")


def rekey(shop):
    return shop.edit(LATEST, "[id]", "[id, day]")


def everything(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_workers_find_the_same_changes(tmp_path):
    actions = (write(f"t{n}", None, "materialized_view", sql=f"SELECT {n}") for n in range(200))
    shop = Repository(tmp_path, SHOP | flowgroup("many", "many", *actions))
    (file,) = flowgroup("many", "many")
    rekey(shop).edit(file, "SELECT", "SELECT 1 +")
    changes = shop.changes("--max-workers 2")
    assert len(changes) == 201
    assert changes == shop.changes("--max-workers 1")


def test_the_files_that_generate_would_change(shop):
    assert "+ would-create  generated/dev/gold/revenue.py" in shop.run("diff").stdout
    shop.run("generate -e dev")
    assert shop.run("diff --exit-code").stdout.startswith("No changes")
    shop.edit(REVENUE, "sum(", "avg(").remove("pipelines/export.yaml")
    listed = shop.run("diff --exit-code", exit=1).stdout
    assert "~ would-modify  generated/dev/gold/revenue.py" in listed
    assert "- would-delete  generated/dev/gold/export.py" in listed
    assert "avg(" not in listed
    assert any(
        line.startswith("+") and "avg(" in line for line in shop.run("diff -s").stdout.split("\n")
    )
    assert "```diff" in shop.run("diff --format markdown").stdout
    assert (
        "generated/dev/gold/revenue.py"
        in json.loads(shop.run("diff --format json").stdout)["changed"]
    )
    shop.run("diff --pipeline bronze --exit-code")


def test_nothing_is_written(shop):
    rekey(shop)
    git(shop.root, "add", LATEST)
    before = everything(shop.root)
    shop.run("diff")
    shop.run("diff --against main")
    assert everything(shop.root) == before


def test_exit_codes(shop):
    shop.run("diff --against main --exit-code --fail-on destructive")
    shop.edit(REVENUE, "sum(", "avg(").run("diff --against main --fail-on destructive")
    shop.run("diff --against main --exit-code", exit=1)
    rekey(shop).run("diff --against main")
    shop.run("diff --against main --fail-on destructive", exit=1)
    shop.run("diff --against main --fail-on destructive --pipeline gold")
    assert "--against" in shop.run("diff --fail-on destructive", exit=2).output
    assert "Did you mean 'gold'" in shop.run("diff --against main -p glod", exit=1).output


def test_the_text_report(shop):
    assert shop.run("diff --against main").stdout.startswith("No changes against main")
    lines = rekey(shop).run("diff --against main").stdout.split("\n")
    assert lines[:4] == [
        "needs a full refresh: the CDC key changes",
        "  table main.sales.latest in pipeline silver",
        "    at pipelines/latest.yaml:23",
        "    downstream: main.sales.revenue",
    ]
    assert lines[-2].endswith(": 1 needs a full refresh.")


def test_names_stay_text_in_markdown(shop):
    shop.write(flowgroup("p", "f", load("v"), write("t", "v"))).commit()
    shop.edit("pipelines/p/f.yaml", "table: t", "table: '<b>@all|__x__[a](b)'")
    text = shop.run("diff --against main --format markdown").stdout
    assert "#### Destructive" in text
    outside_code = "".join(text.split("`")[::2])
    assert "@all" in text
    assert not set("<@|_[") & set(outside_code)


def test_markdown_fits_a_comment_and_closes_its_code():
    assert diff_markdown.code("a`b\n") == "`` a`b\\n ``"
    text = diff_markdown.comment(["x" * 1000] * 100)
    assert len(text) < 65_536
    assert text.endswith("to see it all.")


def test_a_missing_ref(shop):
    output = shop.run("diff --against mian", exit=1).output
    assert "LHP-DIF-002" in output
    assert "Did you mean 'main'?" in output
    for ref in ("--output=x", "", "main..HEAD", "HEAD:lhp.yaml"):
        assert "LHP-DIF-002" in shop.run(["diff", f"--against={ref}"], exit=1).output


def test_a_shallow_clone(shop, tmp_path):
    rekey(shop).commit()
    git(tmp_path, "clone", "--depth=1", shop.root.as_uri(), "clone")
    clone = Workspace(tmp_path / "clone")
    output = clone.run("diff --against HEAD~1", exit=1).output
    assert "LHP-DIF-003" in output
    assert "fetch-depth: 0" in output
    clone.run("diff --against HEAD --exit-code")
    git(clone.root, "fetch", "--unshallow")
    clone.run("diff --against HEAD~1 --fail-on destructive", exit=1)


def test_outside_a_repository(project, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.root.parent))
    assert "LHP-DIF-001" in project.run("diff --against main", exit=1).output


def test_three_dots_compare_with_where_the_branch_began(shop):
    git(shop.root, "branch", "feature")
    shop.write(flowgroup("p", "f", load("v"), write("t", "v"))).commit()
    git(shop.root, "switch", "feature")
    assert shop.verdicts(ref="main") == [("destructive", "t")]
    assert shop.verdicts(ref="main...") == []


def test_a_project_in_a_subfolder_that_uses_files_outside(tmp_path):
    shop = Repository(tmp_path / "data" / "shop", top=tmp_path)
    assert rekey(shop).verdicts() == REKEYED
    shop.write({"../common/clean.sql": shop.read("sql/clean.sql")})
    shop.edit(LATEST, "sql/clean", "../common/clean").commit()
    assert shop.edit("../common/clean.sql", "id, at,", "id,").verdicts() == REKEYED


def test_linked_folders_and_files_that_an_archive_would_leave_out(tmp_path):
    shop = Repository(tmp_path / "shop", top=tmp_path)
    Workspace(tmp_path / "more").write(flowgroup("p", "f", load("v"), write("t", "v")))
    (shop.root / "pipelines/more").symlink_to("../../more/pipelines")
    shop.write({".gitattributes": "pipelines/latest.yaml export-ignore\n"}).commit()
    assert shop.changes() == []


def test_a_submodule_is_read_at_its_recorded_commit(shop, tmp_path):
    (document,) = flowgroup("p", "f", load("v"), write("t", "v")).values()
    Repository(tmp_path / "more", {"f.yaml": document})
    git(shop.root, "submodule", "add", str(tmp_path / "more"), "pipelines/more")
    shop.commit().edit("pipelines/more/f.yaml", "name: write_t", "name: save")
    assert shop.verdicts() == [("destructive", "t")]


def test_a_project_that_moved_or_is_new(tmp_path):
    Repository(tmp_path, {"README.md": "Shop\n"})
    shop = Repository(tmp_path / "shop", top=tmp_path)
    assert {change["class"] for change in shop.changes(ref="HEAD~1")} == {"safe"}
    shop.root = shop.root.rename(tmp_path / "store")
    assert rekey(shop).verdicts() == REKEYED


def test_a_new_environment(shop):
    shop.write(
        {"substitutions/prod.yaml": shop.read("substitutions/dev.yaml").replace("dev", "prod")}
    )
    changes = shop.changes("--env prod")
    assert {change["class"] for change in changes} == {"safe"}
    assert any("its environment is new since HEAD" in change["summary"] for change in changes)


def test_settings_that_git_ignores_count_for_both_sides(tmp_path):
    shop = Repository(tmp_path / "shop", SHOP | {".gitignore": "substitutions/\nconfig/\n"})
    assert rekey(shop).verdicts() == REKEYED


def test_errors_in_the_old_commit_are_never_safe(shop):
    good = shop.read(LATEST)
    shop.edit(LATEST, "keys: [id]", "keys: [id").commit().write({LATEST: good})
    change = shop.changes()[0]
    assert (change["class"], change["certain"], change["file"]) == ("destructive", False, LATEST)
    shop.write({"lhp.yaml": "name: ["}).commit().write({"lhp.yaml": "name: shop"})
    assert "LHP-DIF-004" in shop.run("diff --against HEAD", exit=1).output


def test_errors_in_the_work_tree_stop_it(shop):
    output = shop.edit(LATEST, "source: v_clean", "source: v_claen").run(
        "diff --against main", exit=1
    )
    assert "v_claen" in output.stderr
    assert output.stdout == ""


def test_sql_that_does_not_parse_is_never_safe(shop):
    shop.edit("sql/clean.sql", "WHERE", "WHERE WHERE").commit()
    assert shop.edit("sql/clean.sql", "WHERE WHERE", "where\n  where").changes() == []
    (change,) = shop.edit("sql/clean.sql", "amount >", "amount <").changes()
    assert (change["class"], change["certain"]) == ("full_refresh", False)


@pytest.mark.parametrize("env", ["", "--env dev"])
def test_the_selector(shop, env):
    def selected(selector):
        output = shop.run(f"graph {env} --select {selector} --format json").stdout
        return set(json.loads(output)["tables"])

    assert selected("changed:main") == set()
    shop.edit("substitutions/dev.yaml", "least: 0", "least: 1")
    assert selected("changed:main") == {"main.sales.latest"}
    assert selected("changed:main+") == {"main.sales.latest", "main.sales.revenue"}
    shop.edit("code/shape.py", "to_json", "to_csv")
    assert selected("changed:main") == {"main.sales.latest", "gold/feed"}


def test_the_selector_for_a_table_config(tmp_path):
    shop = Repository(shutil.copytree(REPOSITORY / "examples/tables", tmp_path / "t"), {})
    shop.edit("logic/orders.sql", "(10, 2)", "(12, 2)")
    output = shop.run("graph -c pipeline.yaml --select changed:main+ --format json").stdout
    assert set(json.loads(output)["tables"]) == {"silver.orders", "gold.fact_sales"}


def shuffled(data, random):
    if isinstance(data, list):
        return [shuffled(item, random) for item in data]
    if not isinstance(data, dict):
        return data
    items = [(key, shuffled(data[key], random)) for key in random.sample(list(data), len(data))]
    unordered = ("actions", "flowgroups")
    return {k: random.sample(v, len(v)) if k in unordered else v for k, v in items}


@pytest.fixture(scope="module", params=["", "examples/retail", "tests/cases/every_kind"])
def committed(request, tmp_path_factory):
    """A repository, and the documents in each of its YAML files."""
    root = tmp_path_factory.mktemp("shop")
    if request.param:
        shutil.copytree(REPOSITORY / request.param, root, dirs_exist_ok=True)
    shop = Repository(root, {} if request.param else SHOP)
    names = [name for name in shop.snapshot() if name.endswith((".yaml", ".yml"))]
    return shop, {name: list(yaml.safe_load_all(shop.read(name))) for name in sorted(names)}


@settings(max_examples=15)
@given(st.randoms(use_true_random=True), st.sampled_from([True, False, None]))
def test_reordering_files_documents_and_keys_is_no_change(committed, random, flow_style):
    shop, documents = committed
    files = {}
    for name, own in documents.items():
        for document in own:
            place = f"pipelines/{random.choice('ab')}/{random.choice('xyz')}.yaml"
            place = place if name.startswith("pipelines/") else name
            files.setdefault(place, []).append(shuffled(document, random))
    shutil.rmtree(shop.root / "pipelines")
    for name, own in files.items():
        random.shuffle(own)
        text = yaml.safe_dump_all(own, sort_keys=False, default_flow_style=flow_style)
        shop.write({name: text.encode()})
    assert shop.changes() == []
