import shutil

import pytest

from tests.support import REPOSITORY, Workspace


@pytest.fixture
def folder(tmp_path):
    """A table config needs no lhp.yaml."""
    return Workspace(tmp_path / "tables")


@pytest.fixture
def tables(tmp_path):
    return Workspace(shutil.copytree(REPOSITORY / "examples/tables", tmp_path / "example"))
