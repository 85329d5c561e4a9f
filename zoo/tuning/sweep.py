"""An Optuna study whose trials are ordinary runs. Its folder holds all that it needs to resume."""

import math
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy import URL

import embeddings
from preprocess.errors import InputError
from preprocess.files import hashed
from zoo.config import RunConfig
from zoo.evaluation.summary import figure
from zoo.folder import METRICS, RunFolder
from zoo.tasks import make_task
from zoo.training import runner
from zoo.training.execution import Execution, Watch
from zoo.training.preparation import Training
from zoo.tuning.space import Space

SWEEP, BEST = "sweep.json", "best.toml"
PRUNE_AFTER = 4  # finished trials, before their median means anything
RANDOM_TRIALS = 6
MOST_REPEATS = 20  # draws in a row that were tried before, which means that the space is used up
GIVE_UP_AFTER = 5  # failures with no success, which point to the setup and not to the draws


class OutOfTime(Exception):
    pass


class Sweep:
    def __init__(
        self,
        config: RunConfig,
        given: Mapping[str, Any],
        out: Path | None,
        execution: Execution,
        say: Callable[[str], None],
    ) -> None:
        """Check the files and the space, so that no mistake waits for its trial to show."""
        recipe = config.recipe
        if recipe.folds == 1:
            raise InputError("trials are judged on out-of-fold scores; give at least 2 --folds")
        self.untested = replace(config, test=None, test_translations=(), hard_labels=False)
        dataset = self.untested.load()
        for note in dataset.notes:
            say(note)
        self.config, self.say = config, say
        self.execution = replace(execution, isolated=True, track=None)
        self.trackers = execution.watchers  # a trial's run is silent, but its tracker must not be
        self.task = make_task(dataset.schema.task, dataset.schema.labels)
        self.space = Space(
            recipe,
            given,
            sum(map(len, (dataset.train, dataset.extra or (), dataset.train_translations))),
        )
        for model in self.space.models:
            Training(self.space.recipe({"model": model}), self.task, dataset.train, dataset.extra)
        vectors = list(map(embeddings.source_digest, recipe.vectors))
        self.identity = runner.data_identity(replace(dataset, test=None), False) | {
            "options": hashed(asdict(recipe) | {"vectors": vectors}),
            "search": hashed(dict(given)),
        }
        self.folder = RunFolder(out or Path("runs", f"tune-{hashed(self.identity)[:8]}"))
        self.lock, self.deadline = threading.Lock(), math.inf
        self.repeats = 0
        self.turns: dict[Path, threading.Lock] = {}  # trials side by side may draw the same

    def run(self, trials: float, deadline: float) -> optuna.Study:
        """Go on until there are `trials` in all, or `time.monotonic()` passes `deadline`."""
        self.deadline = deadline
        at_once = self.execution.runs_at_once(self.config.recipe.folds)
        with self.folder.locked():
            self.folder.claim(SWEEP, self.identity, "zoo tune")
            self.study = study = self.open_study()
            if (left := trials - len(self.ended())) > 0 and not self.out_of_time():
                count = None if math.isinf(left) else int(left)
                study.optimize(
                    self.objective, count, n_jobs=at_once, catch=Exception, callbacks=[self.tidy]
                )
            if not self.complete():
                raise InputError("no trial finished; see the errors above")
        return study

    def open_study(self) -> optuna.Study:
        optuna.logging.set_verbosity(optuna.logging.CRITICAL)
        url = URL.create("sqlite", database=str(self.folder.path / "study.sqlite"))
        direction: Any = "maximize" if self.task.higher_is_better else "minimize"
        study = optuna.create_study(
            storage=str(url), study_name="sweep", direction=direction, load_if_exists=True
        )
        # The count goes into the seed, or a resumed sweep would draw its first trials again.
        seed = (self.config.recipe.seed + len(study.trials)) % 2**32
        study.sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS)
        if not study.trials:
            for model in self.space.models:
                study.enqueue_trial(self.space.start(model))
        retried = {trial.user_attrs.get("retries") for trial in study.trials}
        for trial in study.trials:
            if trial.state == TrialState.RUNNING:  # the process was killed
                study.tell(trial.number, state=TrialState.FAIL)
            unjudged = trial.state in (TrialState.RUNNING, TrialState.FAIL)
            if unjudged and "error" not in trial.user_attrs and trial.number not in retried:
                study.enqueue_trial(trial.params, {"retries": trial.number})
        return study

    def complete(self) -> list[FrozenTrial]:
        return self.study.get_trials(states=[TrialState.COMPLETE])

    def ended(self) -> list[FrozenTrial]:
        return judged(self.study)

    def objective(self, trial: optuna.Trial) -> float:
        drawn, outcome = self.space.draw(trial), "failed"
        # Named by its draw, so that an interrupted trial goes on from its finished folds.
        folder = self.folder.path / "trials" / hashed(drawn)[:8]
        trial.set_user_attr("folder", folder.name)
        try:
            earlier = next((one for one in self.ended() if one.params == trial.params), None)
            self.repeats = self.repeats + 1 if earlier else 0
            with self.turns.setdefault(folder, threading.Lock()):
                score = repeat(trial, earlier) if earlier else self.train(trial, drawn, folder)
            outcome = f"{self.task.headline} {figure(score)}"
            return score
        except optuna.TrialPruned:
            outcome = "pruned"
            raise
        except (OutOfTime, KeyboardInterrupt):
            outcome = "stopped, to go on when the sweep does"
            raise
        except Exception as error:
            outcome = f"failed: {error}"
            trial.set_user_attr("error", str(error))
            raise
        finally:
            self.say(f"trial {trial.number}: {outcome} ({described(trial.params)})")

    def train(self, trial: optuna.Trial, drawn: dict[str, Any], folder: Path) -> float:
        recipe = self.space.recipe(drawn)
        recipe = replace(recipe, settings={"curves": False, **recipe.settings})
        config = replace(self.untested, recipe=recipe)
        watchers: list[Watch] = [*self.trackers(self.say), partial(self.judge, trial)]
        outcome = runner.run(config, folder, self.execution, lambda line: None, False, *watchers)
        return float(outcome.metrics["out_of_fold"]["overall"][self.task.headline])

    def judge(self, trial: optuna.Trial, run: RunFolder) -> None:
        """Prune a trial that is behind the median of the finished ones, on the same folds."""
        facts = run.finished_folds().items()
        scores = {str(fold): own["held_out"][self.task.headline] for fold, own in facts}
        trial.set_user_attr("folds", scores)
        if run.has(METRICS) or len(scores) == self.config.recipe.folds:
            return
        if self.out_of_time():
            raise OutOfTime
        others = [one.user_attrs["folds"] for one in self.complete()]
        defined = [fold for fold, score in scores.items() if score is not None]
        if len(others) >= PRUNE_AFTER and defined:
            own, *theirs = (np.mean([one[fold] for fold in defined]) for one in [scores, *others])
            if (own - np.median(theirs)) * (1 if self.task.higher_is_better else -1) < 0:
                raise optuna.TrialPruned

    def tidy(self, study: optuna.Study, trial: FrozenTrial) -> None:
        """Keep best.toml current, and of the judged trials' folders only the best one's."""
        with self.lock:
            ended, best = self.ended(), study.best_trial if self.complete() else None
            if best:
                recipe = self.space.recipe({"model": self.space.models[0], **best.params})
                self.folder.write_text(BEST, replace(self.config, recipe=recipe).to_toml())
            running = study.get_trials(states=[TrialState.RUNNING])
            kept = {one.user_attrs.get("folder") for one in [*running, best] if one}
            for name in {one.user_attrs["folder"] for one in ended} - kept:
                shutil.rmtree(self.folder.path / "trials" / name, ignore_errors=True)
            hopeless = not best and len(ended) >= GIVE_UP_AFTER
            if hopeless or self.out_of_time() or self.repeats >= MOST_REPEATS:
                study.stop()

    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline and bool(self.complete())


def repeat(trial: optuna.Trial, earlier: FrozenTrial) -> float:
    """End as an earlier trial with the same draw did."""
    if "error" in earlier.user_attrs:
        raise InputError(earlier.user_attrs["error"])
    trial.set_user_attr("folds", earlier.user_attrs["folds"])
    if earlier.state == TrialState.PRUNED:
        raise optuna.TrialPruned
    return earlier.values[0]


def judged(study: optuna.Study) -> list[FrozenTrial]:
    """List the trials that finished, were pruned or failed, but not those that were stopped."""
    states = (TrialState.COMPLETE, TrialState.PRUNED)
    return [one for one in study.trials if one.state in states or "error" in one.user_attrs]


def described(params: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in params.items()
    )
