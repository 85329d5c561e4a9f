import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from zoo.cli import main

PLAIN = [
    "page",
    "table",
    "photo",
    "river",
    "source",
    "map",
    "edit",
    "list",
    "draft",
    "note",
    "link",
    "book",
    "town",
    "train",
    "bird",
]
RUDE, MENACING = ["idiot", "fool", "clown"], ["hurt", "destroy"]


def make_comments(rows, seed):
    """Plain words, among which one word gives each label."""
    random = np.random.default_rng(seed)
    made = []
    for row in range(rows):
        words = list(random.choice(PLAIN, random.integers(4, 14)))
        labels = random.random(2) < (0.35, 0.25)
        for pool in (pool for pool, on in zip((RUDE, MENACING), labels, strict=True) if on):
            words.insert(random.integers(len(words) + 1), random.choice(pool))
        made.append((f"{seed}-{row:05d}", " ".join(words), *labels.astype(int)))
    return pd.DataFrame(made, columns=["id", "text", "insult", "threat"])


@pytest.fixture(scope="session")
def comments():
    return make_comments


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    made = SimpleNamespace(train=folder / "train.csv", test=folder / "test.csv")
    made.rows, made.later = make_comments(300, 0), make_comments(60, 1)
    made.rows.to_csv(made.train, index=False)
    made.later[["id", "text"]].to_csv(made.test, index=False)
    random = np.random.default_rng(0)
    centres = [(pool, random.normal(size=16)) for pool in (PLAIN, RUDE, MENACING)]
    vectors = {word: centre + random.normal(size=16) for pool, centre in centres for word in pool}
    vectors["dunce"] = vectors["idiot"]  # in no training text
    lines = (f"{word} {' '.join(f'{v:.4f}' for v in row)}\n" for word, row in vectors.items())
    made.vectors = folder / "vectors.txt"
    made.vectors.write_text("".join(lines))
    made.files = ("--train", made.train, "--test", made.test)
    made.tiny = ("--vectors", made.vectors, "--set", "units=8", "--set", "learning_rate=0.02")
    return made


@pytest.fixture
def zoo_cli(capsys):
    """Run the command in this process, and return its status and what it printed."""

    def zoo_cli(*arguments, status=0):
        returned = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return zoo_cli


@pytest.fixture(scope="session")
def python():
    """Run a fresh interpreter, which must succeed."""

    def python(*arguments, cwd=None, **variables):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=cwd,
            env=os.environ | variables,
        )
        assert done.returncode == 0, done.stderr
        return done

    return python


@pytest.fixture
def browser_page():
    """A page in a real Chromium, on which any script error or dialog fails the test."""
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    problems = []
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        yield page
    assert not problems


@pytest.fixture(scope="session")
def free_port():
    def free_port():
        with socket.create_server(("127.0.0.1", 0)) as taken:
            return taken.getsockname()[1]

    return free_port


@pytest.fixture(scope="session")
def scores_in():
    return lambda path: pd.read_csv(Path(path), dtype={"id": str}, index_col=0)
