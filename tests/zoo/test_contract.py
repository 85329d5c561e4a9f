"""What every entry of the registry must do."""

import json
import shutil
from dataclasses import fields
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import zoo
from zoo.cli import main
from zoo.registry import find

pytestmark = pytest.mark.xdist_group("contract")

FROM_EXTRAS = ("fasttext", "lightgbm", "xgboost")
MODELS = [name for name in zoo.list_models() if name not in FROM_EXTRAS or find_spec(name)]
MODELS.remove("transformer")  # it needs a download, and has tests of its own
NEURAL = [name for name in MODELS if not isinstance(find(name).factory, type)]
TINY = {"units": 8, "filters": 16, "dense_size": 16, "learning_rate": 0.02, "epochs": 8}
TINY |= {"spatial_dropout": 0.05, "curves": False}
ODD = ["", " ", "fool", "😀😀", "the river \x00 \ud83d", "page map link " * 3000, "x" * 20_000]
PROBES = ["", "idiot", "map link hurt page town edit", "bird book fool 😀 note"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory, data):
    """Train each model once, and move its folder away from its inputs."""
    root = tmp_path_factory.mktemp("runs")
    vectors = shutil.copy(data.vectors, root / "vectors.txt")
    for name in MODELS:
        known = {field.name for field in fields(find(name).settings)} if name in NEURAL else ()
        options = [f"--set={key}={value}" for key, value in TINY.items() if key in known]
        options += [f"--vectors={vectors}"] * (2 if name == "double_channel" else 1)
        command = [
            "run",
            *data.files,
            *options,
            "--model",
            name,
            "--folds=1",
            "--out",
            root / "new",
        ]
        assert main(list(map(str, command))) == 0
        (root / "new").rename(root / name)
    vectors.unlink()
    return root


@pytest.mark.parametrize("name", MODELS)
def test_learns_and_scores_each_text_alone(name, runs, data):
    run = zoo.load(runs / name)
    texts = [*data.later.text, *ODD]
    together = run.scores(texts)
    assert roc_auc_score(data.later[["insult", "threat"]], together[: -len(ODD)]) > 0.9
    assert ((together >= 0) & (together <= 1)).all()
    np.testing.assert_allclose(run.scores(texts[::-1])[::-1], together, atol=1e-5)
    alone = np.vstack([run.scores([text]) for text in texts[-15:]])
    np.testing.assert_allclose(alone, together[-15:], atol=1e-5)
    assert run.scores([]).shape == (0, 2)


SCORE = """
import json, sys, zoo
root, names, texts = json.loads(sys.argv[1])
print(json.dumps({name: zoo.load(f"{root}/{name}").scores(texts).tolist() for name in names}))
"""


def test_reloads_in_a_fresh_process(runs, data, python, scores_in):
    printed = python("-c", SCORE, json.dumps([str(runs), MODELS, list(data.later.text)])).stdout
    for name, scores in json.loads(printed).items():
        expected = scores_in(runs / name / "submission.csv")
        np.testing.assert_allclose(scores, expected, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("backend", ["jax", "torch"])
def test_other_backends_give_the_same_scores_without_tensorflow(backend, runs, python):
    pytest.importorskip(backend)
    script = f"import sys; sys.modules['tensorflow'] = None{SCORE}"
    done = python("-c", script, json.dumps([str(runs), NEURAL, PROBES]), KERAS_BACKEND=backend)
    for name, scores in json.loads(done.stdout).items():
        expected = zoo.load(runs / name).scores(PROBES)
        np.testing.assert_allclose(scores, expected, atol=1e-5, err_msg=name)


def test_networks_export_and_score_without_a_backend(runs, python, zoo_cli, tmp_path):
    onnx = pytest.importorskip("onnx")
    for name in NEURAL:
        zoo_cli("export", runs / name, "--out", tmp_path / name)
        kinds = {node.op_type for node in onnx.load(tmp_path / name / "model.onnx").graph.node}
        assert "Loop" not in kinds
        assert {cell for cell in ("GRU", "LSTM") if cell.lower() in name} <= kinds
    script = f"import sys; sys.modules.update(tensorflow=None, keras=None){SCORE}"
    done = python("-c", script, json.dumps([str(tmp_path), NEURAL, PROBES]))
    for name, scores in json.loads(done.stdout).items():
        expected = zoo.load(runs / name).scores(PROBES)
        np.testing.assert_allclose(scores, expected, atol=1e-5, err_msg=name)


def test_a_run_folder_holds_no_pickle_and_no_comment(runs, data):
    longest = max(data.rows.text, key=len).encode()
    for file in (path for path in runs.rglob("*") if path.is_file()):
        assert longest not in file.read_bytes(), file
        assert not file.read_bytes().startswith(b"\x80"), file
        if file.suffix == ".npz":
            assert all(array.dtype != object for array in np.load(file).values())


@pytest.mark.parametrize("name", NEURAL)
def test_keras_model_ignores_padding_and_survives_saving(name, tmp_path):
    model = zoo.create_model(name, np.random.default_rng(0).normal(size=(30, 8)), outputs=3)
    import keras

    random = np.random.default_rng(1)
    for variable in model.trainable_variables:  # biases start at zero, which would hide a leak
        variable.assign_add(random.normal(0, 0.05, variable.shape))
    ids = random.integers(1, 30, (4, 11)) * (np.arange(11) < np.array([[11], [6], [1], [0]]))

    def score(model, ids):
        inputs = [ids, np.ones((4, 8), "float32")][: len(model.inputs)]
        return np.asarray(model(inputs if len(inputs) > 1 else ids))

    expected = score(model, ids)
    assert expected.shape == (4, 3) and np.isfinite(expected).all()
    for extra in (1, 22):
        np.testing.assert_allclose(score(model, np.pad(ids, ((0, 0), (0, extra)))), expected, 1e-4)
    model.save(tmp_path / "model.keras")
    reloaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_allclose(score(reloaded, ids), expected, atol=1e-6)


def test_double_channel_trains_its_first_table_only(runs):
    run = zoo.load(runs / "double_channel")
    first, second = run.learner.vocabulary.tables
    [learned] = [array for array in run.folds[0].values() if array.shape == first.shape]
    assert np.abs(learned - first).max() > 0.01
    run.scores(["page"])
    model = run.learner.network.scorer
    np.testing.assert_array_equal(model.get_layer("bigru_2").vectors.table.numpy(), second)
