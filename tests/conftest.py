import shutil

import pytest
from helpers import QUICK, run

DOGS = ("render", "sydog", "--seed", "3", "--shard-size", "4", "--layers", "mask,depth,normal,joints", *QUICK)


@pytest.fixture(scope="session")
def dogs(tmp_path_factory):
    """Ten dogs in three shards, with every layer. Tests must not change it."""
    folder = tmp_path_factory.mktemp("dogs") / "set"
    result = run(*DOGS, "-n", 10, "-o", folder)
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture
def copy(dogs, tmp_path):
    return shutil.copytree(dogs, tmp_path / "copy")
