"""How a label's scores treat comments that mention an identity (Borkan et al. 2019)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from zoo.evaluation.curve import Curve
from zoo.evaluation.summary import figure
from zoo.scorer import Scorer

HARMLESS = (
    "My neighbour is {} and lent me a ladder yesterday.",
    "The article should mention that the author was {}.",
    "As someone who is {}, I appreciate this edit.",
    "Our book club welcomed a new member who is {}.",
    "Could we add a source on {} history to this section?",
    "Yes, I'm {}, and I work in a library.",
)


def audit(
    groups: Mapping[str, np.ndarray], truth: np.ndarray, scores: np.ndarray, threshold: float
) -> dict[str, dict[str, Any]]:
    """Return the figures of each group that has labelled rows, the lowest BPSN AUC first."""
    positive, negative, figures = truth >= 0.5, truth < 0.5, {}

    def auc(rows: np.ndarray) -> float | None:
        return Curve(truth[rows], scores[rows]).roc_auc()

    for name, inside in groups.items():
        harmful, harmless = inside & positive, inside & negative
        if harmful.any() or harmless.any():
            alarms = scores[harmless] >= threshold
            figures[name] = {
                "positives": int(harmful.sum()),
                "negatives": int(harmless.sum()),
                "subgroup_auc": auc(inside),
                "bpsn_auc": auc(harmless | (positive & ~inside)),
                "bnsp_auc": auc(harmful | (negative & ~inside)),
                "false_positive_rate": float(alarms.mean()) if len(alarms) else None,
            }
    return dict(
        sorted(figures.items(), key=lambda own: (own[1]["bpsn_auc"] is None, own[1]["bpsn_auc"]))
    )


def audit_table(figures: dict[str, dict[str, Any]]) -> list[list[str]]:
    header = [
        "identity",
        "positives",
        "negatives",
        "subgroup AUC",
        "BPSN AUC",
        "BNSP AUC",
        "false-positive rate",
    ]
    rows = [header]
    for name, own in figures.items():
        positives, negatives, *rates = own.values()
        rows.append([name, f"{positives:,}", f"{negatives:,}", *map(figure, rates)])
    return rows


def widest_gap(figures: dict[str, dict[str, Any]]) -> dict[str, Any] | None:
    """Compare the highest false-positive rate of an `audit` with its lowest."""
    rates = {name: own["false_positive_rate"] for name, own in figures.items() if own["negatives"]}
    if not rates:
        return None
    highest, lowest = max(rates, key=rates.__getitem__), min(rates, key=rates.__getitem__)
    return {"gap": rates[highest] - rates[lowest], "highest": highest, "lowest": lowest}


def gap_table(gaps: Mapping[str, dict[str, Any] | None]) -> list[list[str]]:
    rows = [
        [name, figure(own["gap"]), own["highest"], own["lowest"]] if own else [name, figure(None)]
        for name, own in gaps.items()
    ]
    return [["rows", "widest gap", "most flagged", "least flagged"], *rows]


def probe(model: Scorer, column: int, terms: Sequence[str], threshold: float) -> dict[str, Any]:
    """Put each term into the same harmless sentences. The highest mean score comes first."""
    texts = [sentence.format(term) for term in terms for sentence in HARMLESS]
    scores = model.scores(texts)[:, column].reshape(len(terms), -1)
    return {
        terms[place]: {
            "mean_score": float(scores[place].mean()),
            "flagged": float((scores[place] >= threshold).mean()),
        }
        for place in np.argsort(-scores.mean(axis=1))
    }


def probe_table(figures: dict[str, Any]) -> list[list[str]]:
    rows = [
        [term, figure(own["mean_score"]), f"{own['flagged']:.0%}"] for term, own in figures.items()
    ]
    return [["term", "mean score", "flagged"], *rows]
