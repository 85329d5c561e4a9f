"""One fold's task: fit, then score."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil

from preprocess.errors import InputError
from zoo.bag import SCALE, SHIFT, Windows, target_facts
from zoo.device import peak_memory
from zoo.learners.base import Learner, Observer, Weights
from zoo.training.folds import Folds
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
    features: Any  # the training rows, the extra ones, translations, and those that balance terms
    targets: np.ndarray
    made_for: np.ndarray  # the one fold that each balancing row belongs to
    validation: Windows  # the training rows again, as they are scored
    test: Windows  # the test rows, then their translations
    test_rows: np.ndarray  # the test row that each of those stands for
    average: str
    seed: int

    def run(self, fold: int, bar_line: int | None = None) -> FoldResult:
        """Fit and score one fold, with a progress bar on that line of the terminal, or none."""
        learner, validated = self.learner, self.folds.validated(fold)
        trained = np.concatenate([self.folds.trained(fold), self.made_for == fold])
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
            return Fitted(weights, scores[0], self.by_test_row(scores[1]))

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
            "held_out": learner.task.evaluate(truth, final.out_of_fold)["overall"]
            if len(truth)
            else {},
        }
        return FoldResult(final.weights, final.out_of_fold, final.test, fold, facts, by_epoch)

    def by_test_row(self, scores: np.ndarray) -> np.ndarray:
        """Average each test row with its translations."""
        counts = np.bincount(self.test_rows)
        order, starts = np.argsort(self.test_rows, kind="stable"), np.cumsum(counts) - counts
        averaged = scores[: len(counts)].copy()
        for count in np.unique(counts[counts > 1]):
            wordings = [scores[order[starts[counts == count] + place]] for place in range(count)]
            averaged[counts == count] = self.learner.task.average(wordings, self.average)
        return averaged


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
