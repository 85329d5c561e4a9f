"""The work that folds share, and one fold's task: fit, then score."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil

from preprocess.cleaning import Cleaner
from preprocess.dataset import Rows
from preprocess.errors import InputError
from zoo.bag import SCALE, SHIFT, Windows, make_learner, read_corpus, target_facts
from zoo.device import peak_memory
from zoo.learners.base import Learner, Observer, Sources, Weights
from zoo.recipe import Recipe
from zoo.tasks import Task
from zoo.training.balance import Balancer
from zoo.training.folds import Copies, Folds, make_folds
from zoo.training.progress import progress_bar


@dataclass
class Fitted:
    weights: Weights
    out_of_fold: np.ndarray  # its validation rows' scores, in input order
    test: np.ndarray


@dataclass
class FoldResult(Fitted):
    fold: int
    facts: dict[str, Any]  # rows, timings, memory, device and learning curve
    by_epoch: list[Fitted]  # only if the run keeps the best epoch


@dataclass
class FoldJob:
    """All that any fold needs. It holds no path, so it can be sent to another process."""

    learner: Learner
    folds: Folds
    features: Any  # the training rows, then the extra ones, then the copies
    targets: np.ndarray
    copies: Copies
    validation: Windows  # the training rows again, as they are scored
    test: Windows
    seed: int

    def run(self, fold: int, bar_line: int | None = None) -> FoldResult:
        """Fit and score one fold, with a progress bar on that line of the terminal, or none."""
        learner, validated = self.learner, self.folds.validated(fold)
        trained = self.copies.extend(self.folds.trained(fold), fold)
        rows = np.flatnonzero(trained & ~np.isnan(self.targets).all(axis=1))
        if not len(rows):
            raise InputError(f"fold {fold} has no labelled row to train on; use fewer --folds")
        scaling = target_facts(learner.task, self.targets[rows])
        validation = self.validation.select(validated)
        truth = self.targets[: len(validated)][validated]

        by_epoch: list[Fitted] = []

        def scored(weights: Weights) -> Fitted:
            weights = weights | scaling
            scores = [windows.score(learner, weights) for windows in (validation, self.test)]
            if not all(np.isfinite(part).all() for part in scores):
                raise InputError(
                    f"fold {fold} diverged: its scores are not finite; change the settings"
                )
            return Fitted(weights, *scores)

        def evaluate(weights: Weights) -> dict[str, float | None]:
            if keeps_best_epoch(learner.settings):
                by_epoch.append(scored(weights))
                scores = by_epoch[-1].out_of_fold
            elif learner.settings.curves and len(truth):
                scores = validation.score(learner, weights | scaling)
            else:
                return {}
            return learner.task.evaluate(truth, scores)["overall"]

        seed = fold_seed(self.seed, fold)
        scaled = (self.targets[rows] - scaling[SHIFT]) / scaling[SCALE]
        began = time.perf_counter()
        with progress_bar(f"fold {fold}", "step", bar_line) as bar:
            watcher = Watcher(bar, evaluate)
            weights = learner.fit(self.features[rows], scaled, seed, watcher)
        fitted = time.perf_counter()
        final = scored(weights)
        facts = {
            "training_rows": len(rows),
            "parameters": learner.parameters(weights),
            "fit_seconds": fitted - began,
            "score_seconds": time.perf_counter() - fitted,
            "memory_mb": round(psutil.Process().memory_info().rss / 1e6),
            "peak_mb": round(peak_memory() / 1e6),
            "device": learner.device(),
            "curve": watcher.curve,
        }
        return FoldResult(final.weights, final.out_of_fold, final.test, fold, facts, by_epoch)


def fold_seed(seed: int, fold: int) -> int:
    return int(np.random.SeedSequence([seed, fold]).generate_state(1)[0] >> 1)


def keeps_best_epoch(settings: Any) -> bool:
    return getattr(settings, "keep_best_epoch", False)


@dataclass
class Watcher(Observer):
    """Moves the progress bar and records the learning curve."""

    bar: Any
    evaluate: Callable[[Weights], dict[str, float | None]]
    curve: list[dict[str, float | None]] = field(default_factory=list)

    def started(self, steps: int | None) -> None:
        self.bar.total = steps

    def stepped(self) -> None:
        self.bar.update()

    def epoch_ended(self, loss: float, weights: Weights) -> None:
        self.curve.append({"training_loss": loss, **self.evaluate(weights)})
        self.bar.set_postfix(epoch=len(self.curve), loss=f"{loss:.4f}", refresh=False)


class Training:
    """A recipe applied to rows. Making one is quick, and settles the settings and the folds."""

    def __init__(self, recipe: Recipe, task: Task, train: Rows, extra: Rows | None = None) -> None:
        labelled = [train, extra] if extra else [train]
        self.texts = [text for rows in labelled for text in rows.texts]
        self.targets = np.vstack([rows.targets for rows in labelled if rows.targets is not None])
        self.average = task.choose_average(recipe.average)
        self.recipe = recipe.resolved(self.average, len(self.texts))
        self.cleaner = Cleaner(recipe.preprocess)
        self.learner = make_learner(recipe.entry, self.recipe.parsed_settings(), task)
        if keeps_best_epoch(self.learner.settings) and (
            recipe.folds == 1 or self.learner.settings.early_stopping
        ):
            raise InputError("keep_best_epoch needs several --folds, and no early_stopping")
        strata = task.strata(self.targets[: len(train.texts)])
        self.folds = make_folds(train, extra, strata, recipe.folds, recipe.fold_seed)

    def copies(self) -> tuple[list[str], Copies]:
        made: list[tuple[int, str, int]] = []
        strength = self.learner.settings.identity_balance
        if strength and (harmless := self.learner.task.harmless(self.targets)) is not None:
            balancer = Balancer(self.texts, harmless, strength)
            labelled = ~np.isnan(self.targets).all(axis=1)
            for fold in range(self.folds.count):
                usable = self.folds.trained(fold) & labelled
                passages = balancer.passages(usable, fold_seed(self.recipe.seed, fold))
                made += [(row, text, fold) for row, text in passages]
        sources, texts, only_in = ([copy[part] for copy in made] for part in range(3))
        return texts, Copies(np.array(sources, int), np.array(only_in, int))

    def job(self, test_texts: list[str], say: Callable[[str], None], prepared: bool) -> FoldJob:
        """Clean and encode every text once. `prepared` says that the learner is already loaded."""
        recipe, learner = self.recipe, self.learner
        copied_texts, copies = self.copies()
        everything = read_corpus(self.texts + copied_texts, self.cleaner, learner.settings)
        corpus = everything[: len(self.texts)]
        later = read_corpus(test_texts, self.cleaner, learner.settings)
        if recipe.vectors and not learner.settings.with_vectors:
            say(f"{recipe.model} uses no word vectors, so --vectors does not apply")
        if not prepared:
            sources = Sources(corpus, later, recipe.vectors, recipe.allow_pickle, recipe.seed, say)
            learner.prepare(sources)
        return FoldJob(
            learner,
            self.folds,
            learner.encode(everything),
            np.vstack([self.targets, self.targets[copies.sources]]),
            copies,
            Windows.of(learner, corpus[: len(self.folds.assigned)]),
            Windows.of(learner, later),
            recipe.seed,
        )
