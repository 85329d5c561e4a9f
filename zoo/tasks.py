"""What differs between multi-label, binary, multi-class and regression. Nothing else asks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, logit, softmax

from preprocess.errors import InputError, suggest
from zoo.evaluation import metrics
from zoo.evaluation.metrics import Scores

TINY = 1e-7


@dataclass(frozen=True)
class Task(ABC):
    """Targets and scores are (rows, len(labels)) arrays. An unknown target is NaN."""

    labels: tuple[str, ...]

    name: ClassVar[str]
    activation: ClassVar[str]  # Keras's name for `activate`
    headline: ClassVar[str]  # the figure that models are compared on
    has_classes: ClassVar[bool] = True
    higher_is_better: ClassVar[bool] = True  # of the headline
    averages: ClassVar[tuple[str, ...]] = ("geometric", "arithmetic")  # the default first

    @abstractmethod
    def activate(self, logits: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def prior_logits(self, targets: np.ndarray) -> np.ndarray:
        """Return the logits of the best constant guess: where an output bias should start."""

    @abstractmethod
    def cell_losses(self, targets: Any, scores: Any, xp: Any) -> Any:
        """Return each cell's loss; its gradient in the logits is `scores - targets`."""

    @abstractmethod
    def evaluate(self, targets: np.ndarray, scores: np.ndarray) -> Scores: ...

    @abstractmethod
    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Return hard 0/1 labels."""

    @abstractmethod
    def reweighted(self, scores: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Apply Bayes's rule to scores that were learned at `old` rates, for use at `new` ones."""

    def losses(self, targets: Any, scores: Any, xp: Any = np, weights: Any = 1.0) -> Any:
        """Return each row's loss over its known targets. `xp` is NumPy or `keras.ops`."""
        unknown = xp.isnan(targets)
        cells = self.cell_losses(xp.where(unknown, 0.0, targets), scores, xp)
        return xp.sum(xp.where(unknown, 0.0, cells * weights), axis=-1)

    def normalised(self, scores: np.ndarray) -> np.ndarray:
        """Make scores that were worked out label by label consistent."""
        return scores

    def each_alone(self) -> "Task":
        """Return the task that one label poses without the others."""
        return self

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """Undo `each_alone().activate`."""
        return logit(scores.astype(np.float64).clip(TINY, 1 - TINY))

    def curvature(self, scores: np.ndarray) -> np.ndarray:
        """Return the second derivative of a label's own loss in its logit."""
        return scores * (1 - scores)

    def guess(self) -> float:
        """Return the score that says nothing, towards which label smoothing moves targets."""
        return 0.5

    def balancing(self, targets: np.ndarray) -> np.ndarray:
        """Return, for each label, the weight that would make its positive rows no longer rare."""
        rates = known_mean(targets).clip(1e-4, 1 - 1e-4)
        return (1 - rates) / rates

    def scaling(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the shift and scale that bring targets to the size that learners expect."""
        return np.zeros(len(self.labels)), np.ones(len(self.labels))

    def strata(self, targets: np.ndarray) -> np.ndarray:
        """Mark, in boolean columns, the kinds of row that folds should share evenly."""
        return targets >= 0.5

    def harmless(self, targets: np.ndarray) -> np.ndarray | None:
        """Mark the rows without abuse, if the task says which those are."""
        return None

    def merge_windows(self, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Return a row for each text, from the `counts` rows of its windows."""
        return np.add.reduceat(scores, np.cumsum(counts) - counts) / counts[:, None]

    def parse_priors(self, text: str) -> np.ndarray | None:
        if not text:
            return None
        try:
            rates = np.array(text.split(","), float)
        except ValueError:
            rates = np.empty(0)
        if len(rates) != len(self.labels) or not ((rates > 0) & (rates < 1)).all():
            raise InputError(
                f"priors must be a rate between 0 and 1 for each of {','.join(self.labels)}, "
                f"with commas between, not {text!r}"
            )
        return rates

    def choose_average(self, wanted: str | None) -> str:
        if wanted not in (None, *self.averages):
            raise InputError(f"a {self.name} run averages its folds by: {', '.join(self.averages)}")
        return wanted or self.averages[0]

    def average(self, folds: Sequence[np.ndarray], how: str) -> np.ndarray:
        stacked = np.array(folds, np.float64)
        if how == "geometric":
            return self.normalised(np.exp(np.log(np.maximum(stacked, 1e-30)).mean(axis=0)))
        return self.normalised(stacked.mean(axis=0))

    def confusion(self, targets: np.ndarray, scores: np.ndarray) -> list[list[int]] | None:
        """Count the rows by true class and by guess, if a row has just one class."""
        return None

    def as_classes(self, scores: np.ndarray, positive: int | None) -> np.ndarray:
        """Lay scores out as scikit-learn's `predict_proba` does."""
        return scores


def known_mean(targets: np.ndarray) -> np.ndarray:
    return np.nansum(targets, axis=0) / np.maximum(1, np.isfinite(targets).sum(axis=0))


class MultiLabel(Task):
    name = "multi-label"
    activation = "sigmoid"
    headline = "roc_auc"

    def activate(self, logits: np.ndarray) -> np.ndarray:
        return expit(logits)

    def prior_logits(self, targets: np.ndarray) -> np.ndarray:
        return logit(known_mean(targets).clip(1e-4, 1 - 1e-4))

    def cell_losses(self, targets: Any, scores: Any, xp: Any) -> Any:
        return -targets * xp.log(scores + TINY) - (1 - targets) * xp.log(1 - scores + TINY)

    def evaluate(self, targets: np.ndarray, scores: np.ndarray) -> Scores:
        return metrics.per_label(metrics.binary, self.labels, targets, scores)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return (scores >= 0.5).astype(int)

    def reweighted(self, scores: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        positive, negative = scores * new / old, (1 - scores) * (1 - new) / (1 - old)
        return positive / (positive + negative)

    def harmless(self, targets: np.ndarray) -> np.ndarray | None:
        return self.strata(targets).sum(axis=1) == 0

    def merge_windows(self, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
        # Abuse anywhere in a text makes the text abusive.
        return np.maximum.reduceat(scores, np.cumsum(counts) - counts)


class Binary(MultiLabel):
    name = "binary"

    def evaluate(self, targets: np.ndarray, scores: np.ndarray) -> Scores:
        return metrics.per_label(metrics.binary_with_accuracy, self.labels, targets, scores)

    def as_classes(self, scores: np.ndarray, positive: int | None) -> np.ndarray:
        return np.hstack([scores, 1 - scores] if positive == 0 else [1 - scores, scores])


class MultiClass(Task):
    name = "multi-class"
    activation = "softmax"
    headline = "accuracy"

    def activate(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits, axis=1)

    def prior_logits(self, targets: np.ndarray) -> np.ndarray:
        return np.log(known_mean(targets).clip(1e-4))

    def cell_losses(self, targets: Any, scores: Any, xp: Any) -> Any:
        return -targets * xp.log(scores + TINY)

    def evaluate(self, targets: np.ndarray, scores: np.ndarray) -> Scores:
        return metrics.multi_class(self.labels, targets, scores)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return np.eye(len(self.labels), dtype=int)[scores.argmax(axis=1)]

    def reweighted(self, scores: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        return self.normalised(scores * new / old)

    def confusion(self, targets: np.ndarray, scores: np.ndarray) -> list[list[int]] | None:
        known = ~np.isnan(targets).any(axis=1)
        return (self.decide(targets[known]).T @ self.decide(scores[known])).tolist()

    def each_alone(self) -> Task:
        return MultiLabel(self.labels)

    def guess(self) -> float:
        return 1 / len(self.labels)

    def balancing(self, targets: np.ndarray) -> np.ndarray:
        return self.guess() / known_mean(targets).clip(1e-4)

    def strata(self, targets: np.ndarray) -> np.ndarray:
        return targets == targets.max(axis=1, keepdims=True)

    def normalised(self, scores: np.ndarray) -> np.ndarray:
        scores = np.maximum(scores, 1e-30)  # a row of zeros becomes an even guess
        return scores / scores.sum(axis=1, keepdims=True)


class Regression(Task):
    name = "regression"
    activation = "linear"
    headline = "rmse"
    has_classes = False
    higher_is_better = False
    averages = ("arithmetic",)

    def activate(self, logits: np.ndarray) -> np.ndarray:
        return logits

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def curvature(self, scores: np.ndarray) -> np.ndarray:
        return np.ones_like(scores)

    def prior_logits(self, targets: np.ndarray) -> np.ndarray:
        return known_mean(targets)

    def cell_losses(self, targets: Any, scores: Any, xp: Any) -> Any:
        return xp.square(scores - targets) / 2

    def evaluate(self, targets: np.ndarray, scores: np.ndarray) -> Scores:
        return metrics.per_label(metrics.regression, self.labels, targets, scores)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        raise InputError("a regression run has no hard labels; leave out --hard-labels")

    def reweighted(self, scores: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        raise InputError("a regression run has no classes to rescale; leave out priors")

    def scaling(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = known_mean(targets.astype(np.float64))
        spread = np.sqrt(known_mean(np.square(targets - mean)))
        return mean, np.where(spread > 0, spread, 1)

    def strata(self, targets: np.ndarray) -> np.ndarray:
        deciles = np.nanquantile(targets[:, 0], np.linspace(0.1, 0.9, 9))
        return np.eye(10, dtype=bool)[np.searchsorted(deciles, targets[:, 0])]


TASKS: dict[str, Any] = {task.name: task for task in (MultiLabel, Binary, MultiClass, Regression)}


def make_task(name: str, labels: Sequence[str]) -> Task:
    if name not in TASKS:
        raise InputError(f"no task is named {name!r}: {suggest(name, TASKS)}")
    return TASKS[name](tuple(labels))
