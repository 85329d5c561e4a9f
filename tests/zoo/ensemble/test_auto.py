import time

import pytest

import zoo
from zoo.auto.child import train_before
from zoo.auto.plan import read_plan
from zoo.cli.auto import RECIPE
from zoo.config import RunConfig
from zoo.folder import RunFolder
from zoo.recipe import Recipe
from zoo.training.execution import HERE

SMALL = """
stack = ["geometric", "hill"]
blend = "arithmetic"
[[train]]
models = ["nb_lr", "ridge", "nb_lr"]
"""


def test_any_budget_gives_a_model_and_more_time_carries_on(runs, zoo_cli, scores_in, tmp_path):
    (tmp_path / "plan.toml").write_text(SMALL)
    out, files = tmp_path / "auto", ("--train", runs.folder / "train.csv")
    command = ("auto", *files, "--test", runs.folder / "test.csv", "--out", out)
    command += ("--recipe", tmp_path / "plan.toml")

    assert "1 of the recipe's 2 runs" in zoo_cli(*command, "--minutes", 0).out
    alone = scores_in(runs.made[1] / "submission.csv")
    assert zoo.load(out).scores(runs.later.text) == pytest.approx(alone, abs=1e-5)

    printed = zoo_cli(*command).out
    assert "== ridge" in printed and "== nb_lr" not in printed
    model, blended = zoo.load(out), scores_in(out / "submission.csv")
    assert [member["name"] for member in model.metrics["members"]] == ["geometric", "hill"]
    assert model.scores(runs.later.text) == pytest.approx(blended, abs=1e-5)
    assert blended.to_numpy() != pytest.approx(alone, abs=1e-3)

    assert "==" not in zoo_cli(*command).out
    assert "other data" in zoo_cli(*command, "--fold-seed", 1, status=2).err
    assert "not made by zoo auto" in zoo_cli("auto", *files, "--out", runs.made[0], status=2).err


def test_a_run_is_stopped_at_the_deadline_and_lets_go_of_its_folder(runs, tmp_path):
    endless = Recipe("tfidf_lr", folds=390)
    config, folder = RunConfig(runs.folder / "train.csv", recipe=endless), RunFolder(tmp_path)
    assert not train_before(time.monotonic() + 2, config, folder, HERE, print)
    with folder.locked():
        assert not folder.has("metrics.json")


def test_a_block_stands_for_every_combination(tmp_path):
    (tmp_path / "plan.toml").write_text(
        '[[train]]\nmodels = ["dpcnn", "scnn"]\nvectors = "each"\npreprocess = ["none", "full"]\n'
        "seeds = [1, 2]\nsettings = { epochs = 1 }"
    )
    recipes = read_plan(tmp_path / "plan.toml", Recipe(vectors=["a", "b"], folds=3)).recipes
    assert len({(r.model, *r.vectors, r.preprocess, r.seed) for r in recipes}) == len(recipes) == 16
    assert {(r.folds, r.settings["epochs"]) for r in recipes} == {(3, 1)}


def test_the_bundled_recipe_reaches_forty_runs_with_one_vector_file():
    assert len(set(map(str, read_plan(RECIPE, Recipe(vectors=["a"])).recipes))) >= 40


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (SMALL.replace("ridge", "rigde"), "did you mean 'ridge'"),
        (SMALL.replace("models", "model"), "did you mean 'models'"),
        (SMALL.replace("hill", "hil"), "did you mean 'hill'"),
        (SMALL + 'seeds = ["x"]', "whole numbers"),
        (SMALL + "settings = { units = 3 }", "no setting 'units'"),
        ("", "names no model"),
        ("[[train", "is not TOML"),
    ],
)
def test_a_faulty_recipe_is_refused_before_any_training(zoo_cli, tmp_path, text, problem):
    (tmp_path / "plan.toml").write_text(text)
    command = ("auto", "--recipe", tmp_path / "plan.toml", "--out", tmp_path / "auto")
    error = zoo_cli(*command, status=2).err
    assert problem in error and "plan.toml" in error
    assert not (tmp_path / "auto").exists()
