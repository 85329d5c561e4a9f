"""Training and scoring with other wordings, and making them."""

import json
import sqlite3

import numpy as np
import pandas as pd
import pytest

import zoo
from preprocess.errors import InputError
from zoo.config import RunConfig
from zoo.recipe import Recipe
from zoo.training.runner import Runner
from zoo.translation import translator
from zoo.translation.languages import foreign_rows

T5 = "google/flan-t5-small"


def test_a_translation_cannot_leak_its_comment(tmp_path, zoo_cli):
    """Each row's words are its own and its label is noise, so only a leak can score."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfghjklmnpqrstvwxz"), 9)) for _ in range(400)]
    rows = pd.DataFrame({"id": range(400), "text": words, "toxic": random.integers(0, 2, 400)})
    rows.to_csv(tmp_path / "train.csv", index=False)
    reworded = rows.assign(text=rows.text + " " + rows.text + " indeed").sample(
        frac=1, random_state=0
    )
    reworded.to_csv(tmp_path / "de.csv", index=False)
    areas = {}
    for option in ("--train-translations", "--extra"):
        out = tmp_path / option.strip("-")
        files = ("--train", tmp_path / "train.csv", option, tmp_path / "de.csv")
        zoo_cli("run", "--model=tfidf_lr", *files, "--out", out)
        metrics = json.loads((out / "metrics.json").read_text())
        assert metrics["folds"][0]["training_rows"] >= 640
        areas[option] = metrics["out_of_fold"]["overall"]["roc_auc"]
    assert areas["--train-translations"] < 0.6 and areas["--extra"] > 0.95


def test_a_translation_that_equals_another_comment_avoids_that_fold_too(data, tmp_path):
    data.rows.assign(text=np.roll(data.rows.text, 1)).to_csv(tmp_path / "de.csv", index=False)
    config = RunConfig(
        data.train, recipe=Recipe("nb_lr"), train_translations=(tmp_path / "de.csv",)
    )
    training = Runner(config, None, print, False).training
    texts = np.array(training.texts)
    for fold in range(5):
        validated, trained = training.folds.validated(fold), training.folds.trained(fold)
        assert trained[300:].any() and not (trained[300:] & validated).any()
        assert not set(texts[trained]) & set(texts[:300][validated])


def test_test_rows_are_averaged_with_the_translations_that_they_have(
    data, zoo_cli, scores_in, tmp_path
):
    later, run = data.later[["id", "text"]], tmp_path / "run"
    later[:2].assign(text=["idiot", " "]).to_csv(tmp_path / "de.csv", index=False)
    later[::-1][-3:].assign(text=["hurt", "", "map"]).to_csv(tmp_path / "fr.csv", index=False)
    given = [f"--test-translations={tmp_path / name}" for name in ("de.csv", "fr.csv")]
    zoo_cli("run", *data.files, "--model=nb_lr", *given, "--average=arithmetic", "--out", run)
    model = zoo.load(run)
    expected = model.scores(later.text)
    expected[0] = model.scores([later.text[0], "idiot", "map"]).mean(axis=0)
    expected[2] = model.scores([later.text[2], "hurt"]).mean(axis=0)
    np.testing.assert_allclose(scores_in(run / "submission.csv"), expected, atol=1e-5)
    assert "nothing to do" in zoo_cli("run", "--config", run / "config.toml", "--out", run).out
    assert (
        "translations"
        in zoo_cli(
            "run", *data.files, "--model=nb_lr", "--average=arithmetic", "--out", run, status=2
        ).err
    )
    swapped = ("--train-translations", tmp_path / "de.csv")
    assert "none of its ids" in zoo_cli("run", *data.files, *swapped, status=2).err


def test_short_foreign_comments_are_found_and_rough_english_is_not():
    pytest.importorskip("py3langid")
    foreign = [
        "Sei proprio uno stupido, vattene via",
        "你是个白痴,滚出去吧",
        "Ты полный идиот, уходи",
    ]
    english = [
        "DIE DIE DIE " * 40,
        "ok",
        "u r such a looser lol, get a life",
        "http://a.de/sehr/gut",
    ]
    assert foreign_rows(foreign + english) == {"it": [0], "zh": [1], "ru": [2]}


@pytest.fixture
def t5():
    pytest.importorskip("transformers")
    try:
        translator.load_model(T5)
    except InputError as error:
        pytest.skip(str(error))


@pytest.mark.xdist_group("translate")
def test_round_trips_keep_the_table_and_resume(t5, zoo_cli, monkeypatch, tmp_path):
    texts = [
        "The house is big.\nI like my dog.",
        "== 1 ==",
        "",
        "Das ist ein sehr schönes Haus, und ich wohne gern hier.",
    ]
    rows = pd.DataFrame({"id": ["007", "-a", "c", "d"], "text": texts, "toxic": [0, 1, -1, 0]})
    rows.to_csv(tmp_path / "train.csv", index=False)
    command = (
        "translate",
        tmp_path / "train.csv",
        "--via=fr",
        "--into-english",
        "--model",
        T5,
        "--out",
        tmp_path,
    )
    assert "de: 1 text translated" in zoo_cli(*command).out
    english, returned = (
        pd.read_csv(tmp_path / f"train_{code}.csv", dtype={"id": str}, keep_default_na=False)
        for code in ("en", "fr")
    )
    assert english.text[0] == texts[0] and "house" in english.text[3]
    assert returned[["id", "toxic"]].equals(rows[["id", "toxic"]])
    assert "big" in returned.text[0].splitlines()[0] and list(returned.text[1:3]) == [
        " == 1 ==",
        "",
    ]

    with sqlite3.connect(tmp_path / "translations.sqlite") as memory:
        assert memory.execute("DELETE FROM parts WHERE original = 'I like my dog.'").rowcount == 1
    asked, generate = [], translator.generate
    monkeypatch.setattr(translator, "generate", lambda *a: asked.extend(a[-1]) or generate(*a))
    zoo_cli(*command)
    assert asked == ["I like my dog."]
    assert "language code" in zoo_cli(*command, "--via=german", status=2).err


@pytest.mark.xdist_group("translate")
def test_marian_models_are_found_by_their_languages(data, zoo_cli, tmp_path):
    """Tiny untrained ones, in folders."""
    library, pieces = pytest.importorskip("transformers"), pytest.importorskip("sentencepiece")
    pieces.SentencePieceTrainer.train(
        sentence_iterator=iter(data.rows.text),
        model_prefix=tmp_path / "p",
        vocab_size=40,
        minloglevel=2,
    )
    known = pieces.SentencePieceProcessor(str(tmp_path / "p.model")).id_to_piece(list(range(40)))
    (tmp_path / "v.json").write_text(json.dumps({p: n for n, p in enumerate([*known, "<pad>"])}))
    tokenizer = library.MarianTokenizer(
        *(str(tmp_path / n) for n in ("p.model", "p.model", "v.json"))
    )
    ids = {"vocab_size": 41, "pad_token_id": 40, "decoder_start_token_id": 40, "eos_token_id": 2}
    config = library.MarianConfig(d_model=16, encoder_layers=1, decoder_layers=1, **ids)
    for pair in ("en-de", "de-en"):
        library.MarianMTModel(config).save_pretrained(tmp_path / pair)
        tokenizer.save_pretrained(tmp_path / pair)
    data.later[:3].to_csv(tmp_path / "t.csv", index=False)
    command = (
        "translate",
        tmp_path / "t.csv",
        "--model",
        tmp_path / "{source}-{target}",
        "--out",
        tmp_path,
    )
    zoo_cli(*command, "--via=de")
    assert list(pd.read_csv(tmp_path / "t_de.csv").id) == list(data.later.id[:3])
    assert "en-fr" in zoo_cli(*command, "--via=fr", status=2).err
