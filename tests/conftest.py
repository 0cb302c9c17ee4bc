import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from lhp.run.engine import stop_engines
from tests.support import REPOSITORY, Workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    """A project that holds only lhp.yaml."""
    return Workspace(tmp_path / "shop").write({"lhp.yaml": "name: shop\n"})


@pytest.fixture
def every_kind(tmp_path):
    """A bundle that uses each kind of action and of input file."""
    return Workspace(
        shutil.copytree(REPOSITORY / "tests/cases/every_kind", tmp_path / "every_kind")
    )


@pytest.fixture(scope="session")
def engines(tmp_path_factory):
    """One engine serves all tests. With LHP_ENGINE_DIR set, it stays warm for the next session."""
    if "LHP_ENGINE_DIR" in os.environ:
        yield
        return
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LHP_ENGINE_DIR", str(tmp_path_factory.mktemp("engines")))
        yield
        stop_engines()


@pytest.fixture(autouse=True)
def _engine_for_spark(request):
    if request.node.get_closest_marker("spark"):
        request.getfixturevalue("engines")
