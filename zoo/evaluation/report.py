"""The HTML pages about a run. Only those that the user asks for hold any comment's text."""

from pathlib import Path
from typing import Any

import numpy as np

from preprocess.dataset import Rows
from preprocess.pages import render_page, shorten
from zoo.decisions import Goal
from zoo.evaluation.bias import audit, audit_table
from zoo.evaluation.curve import Curve
from zoo.evaluation.plots import learning_curves, score_curves
from zoo.evaluation.summary import caveats, figure, score_tables
from zoo.scored import Part
from zoo.tasks import Task, make_task

WORST, EXCERPT = 15, 600
LEAST_MENTIONS = 10


def curves_of(task: Task, targets: np.ndarray | None, scores: np.ndarray | None) -> str | None:
    if not task.has_classes or targets is None or scores is None:
        return None
    return score_curves(list(task.labels), targets, scores)


def audit_of(task: Task, train: Part) -> dict[str, Any] | None:
    """Audit the first label's out-of-fold scores, for the terms that enough rows mention."""
    if (
        not task.has_classes
        or train.mentions is None
        or train.targets is None
        or train.scores is None
    ):
        return None
    truth, scores = train.targets[:, 0], train.scores[:, 0]
    groups = {term: train.mentions[term] for term in train.mentions.dtype.names or ()}
    groups = {term: rows for term, rows in groups.items() if rows.sum() >= LEAST_MENTIONS}
    threshold = Goal().threshold(Curve(truth, scores)) or 0.5
    table = audit_table(audit(groups, truth, scores, threshold))
    return {
        "label": task.labels[0],
        "threshold": threshold,
        "least": LEAST_MENTIONS,
        "table": table,
    }


def report_page(metrics: dict[str, Any], train: Part | None) -> str:
    """A run's report.html. It holds no comment's text, since run folders get copied around."""
    fitted = [fold for fold in metrics["folds"] if "curve" in fold]  # an ensemble's are not
    task = make_task(metrics["task"], metrics["labels"])
    return render_page(
        Path(__file__).with_name("report.html"),
        metrics=metrics,
        tables=score_tables(metrics),
        caveats=caveats(metrics),
        score_curves=train and curves_of(task, train.targets, train.scores),
        audit=train and audit_of(task, train),
        curves=learning_curves([fold["curve"] for fold in fitted], metrics["headline"]),
        folds=[
            (number, f"{fold['training_rows']:,}", f"{fold['fit_seconds']:.1f}", fold["memory_mb"])
            for number, fold in enumerate(fitted)
        ],
        settings=(metrics["settings"] | metrics["device"]).items(),
    )


def errors_page(task: Task, rows: Rows, scores: np.ndarray, tables: dict[str, Any]) -> str:
    """The figures on a labelled file, and the texts that each label gets most wrong."""
    assert rows.targets is not None
    worst = {}
    for label, truth, own in zip(task.labels, rows.targets.T, scores.T, strict=True):
        for title, excess in (("too high", own - truth), ("too low", truth - own)):
            places = [place for place in np.argsort(-excess)[:WORST] if excess[place] > 0]
            if places:
                worst[f"{label}: scored {title}"] = [
                    (rows.ids[p], f"{truth[p]:g}", figure(own[p]), shorten(rows.texts[p], EXCERPT))
                    for p in places
                ]
    return render_page(
        Path(__file__).with_name("errors.html"),
        tables=tables,
        score_curves=curves_of(task, rows.targets, scores),
        worst=worst,
    )
