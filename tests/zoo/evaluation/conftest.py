import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from zoo.cli import main


@pytest.fixture(scope="session")
def trained(comments, tmp_path_factory):
    """A run that has learned to flag one identity, and labelled rows that it has not seen."""
    folder, random = tmp_path_factory.mktemp("evaluated"), np.random.default_rng(0)
    rows, later = comments(800, 4), comments(400, 5)
    rows.loc[rows.index[rows.insult == 1][:80], "text"] = (
        rows.text[:80].str[:8].to_numpy() + " irish"
    )
    for frame, name in ((rows, "train"), (later, "later")):
        frame[["insult", "threat"]] ^= (random.random((len(frame), 2)) < 0.05).astype(int)
        frame.to_csv(folder / f"{name}.csv", index=False)
    command = [
        "run",
        "--model",
        "tfidf_lr",
        "--set=identity_balance=0",
        "--train",
        folder / "train.csv",
        "--out",
        folder / "run",
    ]
    assert main(list(map(str, command))) == 0
    return SimpleNamespace(
        run=folder / "run", later=later, file=folder / "later.csv", train=folder / "train.csv"
    )


@pytest.fixture
def run_copy(trained, tmp_path):
    return shutil.copytree(trained.run, tmp_path / "run")
