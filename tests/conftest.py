import shutil

import pytest
from hypothesis import HealthCheck, settings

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
