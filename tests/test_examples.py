import shutil

import black
import pytest

from tests.support import REPOSITORY, Workspace


@pytest.fixture
def retail(tmp_path):
    ignore = shutil.ignore_patterns(".lhp", "generated", "resources")
    return Workspace(shutil.copytree(REPOSITORY / "examples/retail", tmp_path / "r", ignore=ignore))


@pytest.mark.parametrize("env", ["dev", "prod"])
def test_retail_generates_without_a_warning(retail, env):
    retail.run(f"generate -e {env} --strict")
    code = [path.read_text() for path in retail.root.glob(f"generated/{env}/*/*.py")]
    assert len(code) == 9
    assert all(black.format_str(text, mode=black.Mode()) == text for text in code)


def test_retail_runs_from_bronze_to_gold(retail):
    parents = retail.compile().graph.pipelines
    assert {name: set(own) for name, own in parents.items()} == {
        "retail_bronze": set(),
        "retail_silver": {"retail_bronze"},
        "retail_gold": {"retail_silver"},
    }


def test_its_environments_share_no_table(retail):
    dev, prod = (
        {a.output.table for a in retail.compile(env=env).graph.actions} - {""}
        for env in ("dev", "prod")
    )
    assert len(dev) == len(prod) == 10
    assert not dev & prod
