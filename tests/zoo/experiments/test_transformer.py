import pickle
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import zoo
from preprocess.corpus import Corpus
from zoo.learners.vocabulary import FIRST_WORD

pytestmark = [
    pytest.mark.skipif(not find_spec("keras_hub"), reason="needs the extra transformer"),
    pytest.mark.xdist_group("transformer"),
]

MINI = "sentence-transformers/all-MiniLM-L6-v2"


def test_it_fine_tunes_and_keeps_the_contract(data, zoo_cli, python, scores_in, tmp_path):
    run, options = tmp_path / "run", ("--folds=1", "--epochs=1", "--set=learning_rate=3e-4")
    zoo_cli(
        "run", "--model=transformer", f"--set=encoder={MINI}", *data.files, *options, "--out", run
    )
    expected = scores_in(run / "submission.csv")
    assert roc_auc_score(data.later[["insult", "threat"]], expected) > 0.9
    weights = np.load(run / "folds/0/weights.npz")
    assert sum(values.size for values in weights.values()) < 11_000_000  # no frozen piece vectors
    output = ("--input", data.test, "--output", tmp_path / "again.csv")
    python("-m", "zoo", "predict", run, *output, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path / "none"))
    np.testing.assert_allclose(scores_in(tmp_path / "again.csv"), expected, atol=1e-5)

    model, odd = (
        zoo.load(run),
        ["", "fool \ud83d 😀", "page map " * 150 + "you idiot " + "map " * 300],
    )
    together = model.scores(odd)
    np.testing.assert_allclose(np.vstack([model.scores([t]) for t in odd]), together, atol=1e-5)
    assert together[2, 0] > model.scores([odd[2].replace("idiot", "map")])[0, 0]
    encoder = pickle.loads(pickle.dumps(model.learner)).encoder
    texts = ["Don't unbelievably, naïve 日本!", "", "a"]
    encoded = encoder.framed(encoder.pieces(Corpus.from_texts(texts, str, str.split)))
    for row, text in enumerate(texts):
        whole = [101, *map(int, encoder.tokenizer([text])[0]), 102]
        assert list(encoded[row : row + 1].tokens() - FIRST_WORD) == whole
    assert list(encoder.tokenizer(["Café"])[0]) == list(encoder.tokenizer(["cafe"])[0])
    assert "serve the run" in zoo_cli("export", run, "--out", tmp_path / "out", status=2).err


def test_a_wrong_encoder_is_named(data, zoo_cli, tmp_path):
    options = ("--model=transformer", "--set=encoder=bret", "--out", tmp_path / "run")
    assert "'bret'" in zoo_cli("run", *data.files, *options, status=2).err
