"""Exact metrics over the known targets. A figure that the rows cannot define is None."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict

import numpy as np

from zoo.evaluation.curve import Curve, reliability

Figures = dict[str, float | None]


class Scores(TypedDict):
    overall: Figures
    labels: dict[str, Figures]


def defined_mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None


def binary(truth: np.ndarray, scores: np.ndarray) -> Figures:
    """Log loss and calibration take soft labels as they are; the rest cut them at 0.5."""
    positive, flagged = truth >= 0.5, scores >= 0.5
    clipped = scores.clip(1e-7, 1 - 1e-7)
    losses = -truth * np.log(clipped) - (1 - truth) * np.log1p(-clipped)
    curve, (rows, said, seen) = Curve(truth, scores), reliability(truth, scores)
    return {
        "roc_auc": curve.roc_auc(),
        "pr_auc": curve.pr_auc(),
        "f1": f1(positive, flagged),
        "log_loss": float(losses.mean()) if len(truth) else None,
        "calibration_error": float(rows @ abs(said - seen) / len(truth)) if len(truth) else None,
    }


def binary_with_accuracy(truth: np.ndarray, scores: np.ndarray) -> Figures:
    right = (truth >= 0.5) == (scores >= 0.5)
    return binary(truth, scores) | {"accuracy": float(right.mean()) if len(truth) else None}


def f1(positive: np.ndarray, flagged: np.ndarray) -> float | None:
    if not positive.any():
        return None
    return float(2 * (positive & flagged).sum() / (positive.sum() + flagged.sum()))


def regression(truth: np.ndarray, scores: np.ndarray) -> Figures:
    from scipy.stats import pearsonr, spearmanr

    varied = len(truth) > 1 and np.ptp(truth) > 0 and np.ptp(scores) > 0
    return {
        "rmse": float(np.sqrt(np.square(truth - scores).mean())) if len(truth) else None,
        "mae": float(np.abs(truth - scores).mean()) if len(truth) else None,
        "pearson": float(pearsonr(truth, scores).statistic) if varied else None,
        "spearman": float(spearmanr(truth, scores).statistic) if varied else None,
    }


def per_label(
    measure: Callable[[np.ndarray, np.ndarray], Figures],
    labels: Sequence[str],
    targets: np.ndarray,
    scores: np.ndarray,
) -> Scores:
    """Measure each column on its known rows; the overall figure is their mean."""
    figures = {}
    for label, truth, column in zip(labels, targets.T, scores.T, strict=True):
        known = ~np.isnan(truth)
        figures[label] = measure(truth[known].astype(float), column[known].astype(float))
    names = figures[labels[0]]
    overall = {name: defined_mean(own[name] for own in figures.values()) for name in names}
    return {"overall": overall, "labels": figures}


def correlations(scores: np.ndarray) -> np.ndarray:
    """Return Pearson's r among (models, rows, labels) scores, averaged over the labels."""
    matrices = []
    for columns in np.moveaxis(scores, 2, 0):
        centred = columns - columns.mean(axis=1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-30)
        matrices.append(centred @ centred.T)
    return np.mean(matrices, axis=0)


def multi_class(labels: Sequence[str], targets: np.ndarray, scores: np.ndarray) -> Scores:
    known = ~np.isnan(targets).any(axis=1)
    targets, scores = targets[known], scores[known]
    truth, guess = targets.argmax(axis=1), scores.argmax(axis=1)
    hard = np.eye(len(labels))[truth]
    result = per_label(binary, labels, hard, scores)
    for index, figures in enumerate(result["labels"].values()):
        member = truth == index
        del figures["log_loss"]
        figures["f1"] = f1(member, guess == index)
        figures["recall"] = float((guess[member] == index).mean()) if member.any() else None
    for name in ("f1", "recall"):
        result["overall"][name] = defined_mean(own[name] for own in result["labels"].values())
    losses = -(targets * np.log(scores.clip(1e-7))).sum(axis=1)
    result["overall"]["log_loss"] = float(losses.mean()) if len(truth) else None
    result["overall"]["accuracy"] = float((truth == guess).mean()) if len(truth) else None
    return result
