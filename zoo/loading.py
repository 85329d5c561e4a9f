"""Open a finished run folder as something that scores text."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from preprocess.cleaning import Cleaner
from preprocess.errors import InputError, suggest
from preprocess.schema import Schema
from zoo.bag import Bag, make_learner
from zoo.folder import COMBINER, MANIFEST, MEMBERS, SHARED, RunFolder, fold_file
from zoo.recipe import Recipe
from zoo.scorer import Scorer
from zoo.settings import NeuralSettings
from zoo.tasks import Task, make_task

EXPORT = "export"  # the key that marks an export's run.json


def load(path: str | Path, **settings: Any) -> Scorer:
    """Open a finished run folder. `zoo.load(path).predict(texts)` returns a DataFrame.

    Keywords change the settings that act at prediction: `priors`, `mc_dropout` and `tta`.
    """
    return Loader(Path(path)).open(RunFolder(Path(path)), settings)


class Loader:
    """An ensemble keeps its members at any depth in one flat folder; each is opened once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.opened: dict[str, Scorer] = {}

    def open(self, folder: RunFolder, settings: dict[str, Any]) -> Scorer:
        metrics, manifest = folder.verified_metrics(), folder.read_json(MANIFEST)
        schema = Schema.from_dict(manifest["schema"])
        task = make_task(schema.task, schema.labels)
        if EXPORT in manifest:
            scorer = open_export(folder, manifest[EXPORT], task, settings)
        elif "recipe" in manifest:
            scorer = open_bag(folder, Recipe(**manifest["recipe"]), task, metrics, settings)
        elif settings:
            raise InputError(f"{folder.path}: an ensemble's members keep their own settings")
        else:
            scorer = self.open_ensemble(folder, task, metrics)
        scorer.schema, scorer.metrics = schema, metrics
        # Thresholds do not carry over to scores that other settings have moved.
        scorer.decisions = None if settings else folder.read_decisions(task)
        return scorer

    def open_ensemble(self, folder: RunFolder, task: Task, metrics: dict[str, Any]) -> Scorer:
        from zoo.ensemble.methods import METHODS
        from zoo.ensemble.model import Ensemble

        kept = [member for member in metrics["members"] if member["kept"]]
        if blind := [member["name"] for member in kept if not member["key"]]:
            raise InputError(
                f"{folder.path}: this ensemble cannot score new text, since it has only stored "
                f"scores from {', '.join(blind)}; use its submission.csv"
            )
        for key in (member["key"] for member in kept):
            if not (self.root / MEMBERS / key).is_dir():
                raise RunFolder(self.root).damaged(f"{MEMBERS}/{key}", "is missing")
            if key not in self.opened:
                self.opened[key] = self.open(RunFolder(self.root / MEMBERS / key), {})
        weights = folder.read_arrays(f"{COMBINER}/weights.npz")
        members = [self.opened[member["key"]] for member in kept]
        return Ensemble(METHODS[metrics["method"]](task), weights, members)


def refuse_changes(settings: dict[str, Any], changeable: list[str]) -> None:
    for name in settings.keys() - changeable:
        raise InputError(f"{name!r} cannot be set on a finished run: {suggest(name, changeable)}")


def open_export(
    folder: RunFolder, saved: dict[str, Any], task: Task, settings: dict[str, Any]
) -> Scorer:
    """An export describes its own inputs, so it needs neither the registry nor a user's factory."""
    from zoo.learners.exported import Exported

    refuse_changes(settings, ["priors", "tta"])
    reading = {name: saved[name] for name in ("by_character", "with_counts")}
    kind: Any = type("ExportedSettings", (NeuralSettings,), reading)
    learner = Exported(kind.parse(saved["settings"] | settings), task)
    learner.load(folder.path)
    folds = [{name: np.array(value) for name, value in fold.items()} for fold in saved["folds"]]
    return Bag(learner, Cleaner(saved["preprocess"]), saved["average"], folds)


def open_bag(
    folder: RunFolder, recipe: Recipe, task: Task, metrics: dict[str, Any], settings: dict[str, Any]
) -> Scorer:
    refuse_changes(settings, recipe.entry.settings.at_prediction())
    recipe = replace(recipe, settings={**recipe.settings, **settings})
    learner = make_learner(recipe.entry, recipe.parsed_settings(), task)
    learner.load(folder.path / SHARED)
    name = fold_file("weights", metrics["kept_epoch"])
    folds = [folder.read_arrays(f"folds/{fold}/{name}") for fold in range(recipe.folds)]
    return Bag(learner, Cleaner(recipe.preprocess), task.choose_average(recipe.average), folds)
