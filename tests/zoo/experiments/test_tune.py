import json
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pandas as pd
import pytest

import zoo
from zoo.recipe import Recipe
from zoo.tuning.space import Space

optuna = pytest.importorskip("optuna")

# Its AUC is best at a `level` of 1. At 2 its process dies, and at 3 it waits while a file exists.
MODEL = """
import os, time
from dataclasses import dataclass
import numpy as np
import zoo
from zoo.settings import setting

@dataclass(frozen=True)
class Level(zoo.Settings):
    level: float = setting(0.1, "")

@zoo.register("dial", Level)
class Dial(zoo.Learner):
    prepare = save = load = lambda self, _: None

    def encode(self, corpus):
        rude = {"idiot", "fool", "clown"}
        return np.array([[not rude.isdisjoint(row), len(row) * 0.37 % 1] for row in corpus], float)

    def fit(self, features, targets, seed, observer):
        if self.settings.level == 2:
            os._exit(9)
        with open("fits", "a") as fits:
            fits.write(".")
        while os.path.exists("hold") and os.path.getsize("fits") > 1:
            time.sleep(0.05)
        return {}

    def predict(self, weights, features):
        return features @ np.array([[self.settings.level], [1]]) / 5
"""


@pytest.fixture
def tune(data, tmp_path):
    (tmp_path / "dials.py").write_text(MODEL)
    files = ("--train", data.train, "--label-columns=insult", "--out=sweep", "--folds=3")
    return ("-m", "zoo", "tune", "--model=dials:dial", *files)


def test_a_sweep_prunes_resumes_and_writes_a_config(tune, python, tmp_path):
    command = (*tune, "--search", "level=0.01..1")
    python(*command, "--trials=5", cwd=tmp_path)
    first = pd.read_csv(tmp_path / "sweep/trials.csv")
    printed = python(*command, "--trials=10", cwd=tmp_path).stdout
    trials = pd.read_csv(tmp_path / "sweep/trials.csv")
    assert trials[:5].equals(first) and len(trials) == trials.level.nunique() == 10
    assert trials.level[0] == 0.1 and "What mattered" in printed
    assert 0 < (trials.state == "pruned").sum() <= 6
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{tmp_path}/sweep/study.sqlite")
    assert all(
        (len(one.user_attrs["folds"]) < 3) == (one.state.name == "PRUNED") for one in study.trials
    )
    assert len(list(tmp_path.glob("sweep/trials/*"))) == 1
    assert "data:image/png" in (tmp_path / "sweep/report.html").read_text()
    python("-m", "zoo", "run", "--config=sweep/best.toml", "--out=best", cwd=tmp_path)
    metrics = json.loads((tmp_path / "best/metrics.json").read_text())
    assert metrics["out_of_fold"]["overall"]["roc_auc"] == pytest.approx(trials.roc_auc.max())


def test_a_sweep_survives_a_trial_that_crashes(tune, python, tmp_path):
    printed = python(*tune, "--search", "level=0.1,2", "--minutes=60", cwd=tmp_path).stdout
    trials = pd.read_csv(tmp_path / "sweep/trials.csv")
    assert "a worker died" in printed
    assert dict(zip(trials.level, trials.state, strict=True)) == {0.1: "complete", 2: "fail"}


def test_a_killed_sweep_goes_on_from_its_finished_folds(tune, python, tmp_path):
    command = (*tune, "--search", "level=0.01..1", "--minutes=0")
    (tmp_path / "hold").touch()
    with subprocess.Popen([sys.executable, *map(str, command)], cwd=tmp_path) as sweep:
        while sweep.poll() is None and not list(tmp_path.glob("sweep/trials/*/folds/0")):
            time.sleep(0.05)
        sweep.send_signal(signal.SIGKILL)
    [fold] = tmp_path.glob("sweep/trials/*/folds/0/fold.json")
    saved = fold.read_text()
    (tmp_path / "hold").unlink()
    python(*command, cwd=tmp_path)
    assert list(pd.read_csv(tmp_path / "sweep/trials.csv").state) == ["complete"]
    assert fold.read_text() == saved


@pytest.mark.parametrize("model", zoo.list_models())
def test_the_default_space_starts_at_the_defaults_and_draws_valid_recipes(model):
    space = Space(Recipe(model), {}, rows=30_000)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.enqueue_trial(space.start(model))
    first, *others = (space.recipe(space.draw(study.ask())) for _ in range(8))
    assert first.resolved("geometric", 30_000) == Recipe(model).resolved("geometric", 30_000)
    assert all(recipe != first for recipe in others)


def test_models_vectors_and_cleaning_can_be_searched(data):
    base = Recipe("text_cnn", settings={"filters": 8})
    given = {"model": "text_cnn,nb_lr", "vectors": ["none", data.vectors], "c": "1..9"}
    space = Space(base, given | {"preprocess": "lowercase+urls"}, rows=300)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    recipes = [space.recipe(space.draw(study.ask())) for _ in range(20)]
    assert {(one.model, *one.settings) for one in recipes} == {
        ("text_cnn", "filters"),
        ("nb_lr", "c"),
    }
    assert {tuple(one.vectors) for one in recipes} == {(), (str(data.vectors),)}
    assert recipes[0].preprocess == ("lowercase", "urls")
    for wrong, words in (
        ({"filtres": "1,2"}, "filters"),
        ({"dropout": "0..2"}, "below"),
        ({"preprocess": "ful"}, "full"),
    ):
        with pytest.raises(zoo.InputError, match=words):
            Space(replace(base), wrong, rows=300)
