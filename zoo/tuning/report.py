"""What a sweep found: its trials, and which settings mattered."""

import warnings
from pathlib import Path

import optuna
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from preprocess.pages import inline_image, new_figure, render_page, shorten, write_page
from preprocess.tables import write_table
from zoo.evaluation.summary import TITLES, figure
from zoo.tuning.sweep import described, judged

COLUMNS, BEST_SHOWN = 3, 10


def importances(study: optuna.Study) -> dict[str, float]:
    """Share out the differences among the settings that every finished trial has."""
    if len({one.value for one in study.get_trials(states=[TrialState.COMPLETE])}) < 3:
        return {}
    with warnings.catch_warnings(action="ignore"):
        return optuna.importance.get_param_importances(study)


def plots(finished: list[FrozenTrial], shares: dict[str, float], title: str) -> str:
    """Draw the score by trial, the importances, and the score against each setting."""
    names = list(dict.fromkeys([*shares, *(name for one in finished for name in one.params)]))
    rows = -(-(len(names) + 2) // COLUMNS)
    with new_figure(9, 2.4 * rows) as drawing:
        axes = (drawing.add_subplot(rows, COLUMNS, place) for place in range(1, len(names) + 3))
        history = next(axes)
        history.plot([one.number for one in finished], [one.values[0] for one in finished], "o")
        history.set(xlabel="trial", ylabel=title)
        history.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        if shares:
            bars = next(axes)
            bars.barh(list(shares)[::-1], list(shares.values())[::-1])
            bars.set(xlabel="importance")
        for name in names:
            own, panel = [one for one in finished if name in one.params], next(axes)
            spread = own[0].distributions[name]
            values = [one.params[name] for one in own]
            if isinstance(spread, optuna.distributions.CategoricalDistribution):
                values = [shorten(Path(str(value)).name, 18) for value in values]
            panel.plot(values, [one.values[0] for one in own], "o")
            panel.set(xlabel=name)
            if getattr(spread, "log", False) and max(values) > 30 * min(values):
                panel.set(xscale="log")
                panel.xaxis.set(major_formatter="{x:g}", minor_formatter="")  # no mathtext here
        return inline_image(drawing)


def write_report(study: optuna.Study, headline: str, folder: Path) -> dict[str, list[list[str]]]:
    """Write trials.csv and report.html, and return the tables for the terminal."""
    trials, title = judged(study), TITLES.get(headline, headline)
    listed = [
        {"trial": one.number, "state": one.state.name.lower(), headline: one.value, **one.params}
        for one in trials
    ]
    write_table(folder / "trials.csv", [pd.DataFrame(listed)])
    finished = [one for one in trials if one.state == TrialState.COMPLETE]
    descending = study.direction == optuna.study.StudyDirection.MAXIMIZE
    ranked = sorted(finished, key=lambda one: one.value or 0, reverse=descending)[:BEST_SHOWN]
    tables = {
        f"The best of {len(finished)} finished trials, out of {len(trials)}": [
            ["trial", f"out-of-fold {title}", "settings"],
            *([str(one.number), figure(one.value), described(one.params)] for one in ranked),
        ]
    }
    if shares := importances(study):
        tables["What mattered"] = [
            ["setting", "importance"],
            *([name, f"{share:.0%}"] for name, share in shares.items()),
        ]
    template = Path(__file__).with_name("report.html")
    page = render_page(template, tables=tables, plots=plots(finished, shares, title))
    write_page(folder / "report.html", page)
    return tables
