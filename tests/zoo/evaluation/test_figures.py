import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as reference

from preprocess.identity import mentions
from zoo.decisions import Goal, platt
from zoo.evaluation import bias
from zoo.evaluation.curve import Curve
from zoo.evaluation.metrics import binary


def noisy(seed, rows=500):
    """Scores are rounded, so that many tie."""
    random = np.random.default_rng(seed)
    scores = random.random(rows).round(seed % 3 + 1)
    return (random.random(rows) < scores**2).astype(float), scores


@pytest.mark.parametrize("seed", range(6))
def test_figures_agree_with_scikit_learn(seed):
    truth, scores = noisy(seed)
    ours = binary(truth, scores)
    assert ours["roc_auc"] == pytest.approx(reference.roc_auc_score(truth, scores))
    assert ours["pr_auc"] == pytest.approx(reference.average_precision_score(truth, scores))
    assert ours["f1"] == pytest.approx(reference.f1_score(truth, scores >= 0.5))


def test_calibration_error_weighs_each_tenth_by_its_rows():
    figures = binary(np.array([0, 0, 1, 1.0]), np.array([0.15, 0.15, 0.15, 0.95]))
    assert figures["calibration_error"] == pytest.approx((3 * (1 / 3 - 0.15) + 0.05) / 4)
    assert set(binary(np.empty(0), np.empty(0)).values()) == {None}


@pytest.mark.parametrize("seed", range(6))
def test_thresholds_are_the_best_that_trying_every_score_finds(seed):
    truth, scores = noisy(seed)

    def at(threshold):
        return reference.precision_recall_fscore_support(
            truth, scores >= threshold, average="binary"
        )

    curve = Curve(truth, scores)
    precisions, recalls, _ = reference.precision_recall_curve(truth, scores)
    best_f1 = np.max(2 * precisions * recalls / (precisions + recalls))
    assert at(Goal().threshold(curve))[2] == pytest.approx(best_f1)
    precision, recall, *_ = at(Goal(precision=0.7).threshold(curve))
    assert precision >= 0.7 and recall == pytest.approx(recalls[precisions >= 0.7].max())
    assert at(Goal(recall=0.9).threshold(curve))[1] == pytest.approx(recalls[recalls >= 0.9].min())


def test_calibration_undoes_a_stretch_and_a_shift():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, 20_000)
    truth = (random.random(len(logits)) < expit(logits)).astype(float)
    assert platt(2 * logits + 3, truth) == pytest.approx((0.5, -1.5), abs=0.06)


def test_terms_match_whole_words_and_the_longest_wins():
    texts = [
        "An African-American poet",
        "american or AFRICAN",
        "manual",
        "a man; an african",
        "",
        "man",
    ]
    found = mentions(texts, ["african", "american", "african american", "man"])
    assert {term: np.flatnonzero(rows).tolist() for term, rows in found.items()} == {
        "african": [1, 3],
        "american": [1],
        "african american": [0],
        "man": [3, 5],
    }


def test_the_audit_tells_the_three_aucs_apart():
    truth, inside = np.array([0, 1, 0, 1, np.nan]), np.array([0, 0, 1, 1, 1], bool)
    scores = np.array([0.1, 0.6, 0.7, 0.9, 0.0])  # the group's scores are all too high
    assert bias.audit({"group": inside, "absent": inside & False}, truth, scores, 0.5) == {
        "group": {
            "positives": 1,
            "negatives": 1,
            "subgroup_auc": 1,
            "bpsn_auc": 0,
            "bnsp_auc": 1,
            "false_positive_rate": 1,
        }
    }
