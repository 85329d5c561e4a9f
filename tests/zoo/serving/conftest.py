import pytest

from zoo.cli import main


@pytest.fixture(scope="session")
def network(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("shipped") / "network"
    command = ["run", *data.files, *data.tiny, "--folds=2", "--epochs=6", "--out", out]
    assert main(list(map(str, command))) == 0
    return out
