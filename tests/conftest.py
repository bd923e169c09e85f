import shutil

import pytest
from helpers import QUICK, run
from toys import TINY, write_coco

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


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    return write_coco(tmp_path_factory.mktemp("toys"), 40)


@pytest.fixture(scope="session")
def toy_model(toy_data):
    from synthrender.train import train

    train(toy_data, path := toy_data.with_name("toy.pt"), epochs=110, **TINY)
    return path
