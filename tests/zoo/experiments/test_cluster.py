"""A real Ray cluster of two nodes on the loopback address."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import benchmarks.compare

pytest.importorskip("ray")
pytestmark = pytest.mark.xdist_group("cluster")

# The nodes cannot import this. Each fit leaves a note, and waits while the file `hold` exists.
MODEL = """
import os, pathlib, time
import zoo
from zoo.registry import find

NOTES = pathlib.Path({notes!r})

@zoo.register("noted", find("nb_lr").settings)
class Noted(find("nb_lr").factory):
    def fit(self, *arguments):
        import ray
        (NOTES / f"{{os.getpid()}} {{ray.get_runtime_context().get_node_id()}}").touch()
        while (NOTES.parent / "hold").exists():
            time.sleep(0.05)
        return super().fit(*arguments)
"""


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray then keeps to 127.0.0.1
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}
        cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        try:
            cluster.add_node(**node)
            yield cluster.address
        finally:
            cluster.shutdown()


def test_folds_survive_a_killed_worker_and_score_the_same(address, data, zoo_cli, tmp_path):
    notes = tmp_path / "notes"
    notes.mkdir()
    (tmp_path / "own.py").write_text(MODEL.format(notes=str(notes)))
    (tmp_path / "hold").touch()
    options = [*map(str, data.files), "--folds=3"]
    command = [sys.executable, "-m", "zoo", "run", *options, "--model=own:noted", "--out=spread"]
    with subprocess.Popen([*command, "--ray", address], cwd=tmp_path) as run:
        try:
            while len(started := list(notes.iterdir())) < 2:
                assert run.poll() is None
                time.sleep(0.05)
            os.kill(int(started[0].name.split()[0]), signal.SIGKILL)
        finally:
            (tmp_path / "hold").unlink()
    assert run.returncode == 0
    nodes = [note.name.split()[1] for note in notes.iterdir()]
    assert len(nodes) == 4 and len(set(nodes)) == 2
    zoo_cli("run", *options, "--model=nb_lr", "--out", tmp_path / "here")
    for name in ("oof.csv", "submission.csv"):
        assert (tmp_path / "spread" / name).read_text() == (tmp_path / "here" / name).read_text()


def test_compared_networks_score_as_with_workers(
    address, data, python, zoo_cli, scores_in, tmp_path
):
    options = (*data.files, "--vectors", data.vectors, "--folds=2", "--epochs=2")
    compare = (Path(benchmarks.compare.__file__), "--models=text_cnn,nb_lr", "--out", tmp_path)
    python(*compare, *options, "--ray", address)
    zoo_cli("run", *options, "--model=text_cnn", "--out", tmp_path / "here")
    spread, here = (scores_in(tmp_path / name / "oof.csv") for name in ("text_cnn", "here"))
    pd.testing.assert_frame_equal(spread, here, atol=1e-5)


def test_trials_run_there(address, data, python, tmp_path):
    options = ("--train", data.train, "--model=nb_lr", "--folds=2", "--trials=3", "--out", tmp_path)
    python("-m", "zoo", "tune", *options, "--ray", address)
    assert list(pd.read_csv(tmp_path / "trials.csv").state) == ["complete"] * 3


def test_a_wrong_address_is_named(data, zoo_cli, free_port, tmp_path):
    options = ("--model=nb_lr", "--ray", f"127.0.0.1:{free_port()}", "--out", tmp_path / "run")
    assert "no Ray cluster answers" in zoo_cli("run", *data.files, *options, status=2).err
