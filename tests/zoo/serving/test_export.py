import json
import shutil

import numpy as np
import pytest

import zoo
from zoo.learners import neural

pytest.importorskip("tf2onnx")
pytestmark = pytest.mark.xdist_group("serving")

FACTORY = """
import zoo

@zoo.register("summed")
def summed(net):
    from keras import layers

    states = layers.Conv1D(4, 2, padding="causal", activation="gelu")(net.embed())
    for name in ("swish", "elu"):
        states = layers.Activation(name)(states)
    return net.finish(net.pool(states, "mean"))
"""


def test_folds_side_by_side_score_as_folds_in_turn(network, data, monkeypatch):
    together = zoo.load(network).scores(data.later.text)
    monkeypatch.setattr(neural, "FEW_WINDOWS", 0)
    np.testing.assert_allclose(zoo.load(network).scores(data.later.text), together, atol=1e-6)


def test_an_ensemble_exports_with_its_decisions(network, data, zoo_cli, python, tmp_path):
    zoo_cli("run", *data.files, "--model=nb_lr", "--folds=2", "--out", tmp_path / "sparse")
    both, out = tmp_path / "both", tmp_path / "out"
    zoo_cli("ensemble", network, tmp_path / "sparse", "--method=geometric", "--out", both)
    zoo_cli("export", both, "--out", out)
    texts = [*data.later.text, "idiot page " * 500, ""]
    expected = zoo.load(both).predict(texts, decisions=True)
    shutil.rmtree(both)
    script = (
        "import sys, json; sys.modules.update(tensorflow=None, keras=None); import zoo;"
        "found = zoo.load(sys.argv[1]).predict(json.loads(sys.argv[2]), decisions=True);"
        "print(found.to_json(orient='values'))"
    )
    found = json.loads(python("-c", script, out, json.dumps(texts)).stdout)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert "ship it as is" in zoo_cli("export", tmp_path / "sparse", "--out", both, status=2).err
    assert "not empty" in zoo_cli("export", network, "--out", out, status=2).err


def test_an_export_needs_no_users_factory_and_keeps_a_regressions_scale(data, python, tmp_path):
    (tmp_path / "own.py").write_text(FACTORY)
    data.rows.assign(amount=100 + 40.5 * data.rows.insult).to_csv(tmp_path / "t.csv", index=False)
    options = ("--train=t.csv", "--test", data.test, "--label-columns=amount", "--task=regression")
    options += ("--model=own:summed", "--folds=2", "--vectors", data.vectors, "--out=run")
    python("-m", "zoo", "run", *options, cwd=tmp_path)
    python("-m", "zoo", "export", "run", "--out=out", cwd=tmp_path, KERAS_BACKEND="jax")
    expected = np.loadtxt(tmp_path / "run/submission.csv", delimiter=",", skiprows=1, usecols=1)
    np.testing.assert_allclose(
        zoo.load(tmp_path / "out").scores(data.later.text)[:, 0], expected, 1e-5
    )


def test_a_wrong_graph_is_not_written(network, zoo_cli, monkeypatch, tmp_path):
    from zoo.serving import convert

    monkeypatch.setitem(convert.GATES, "gru", [1, 0, 2])
    assert "differ" in zoo_cli("export", network, "--out", tmp_path / "out", status=2).err
    assert not list(tmp_path.iterdir())
