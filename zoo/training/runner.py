"""The main job: from a user's files to a finished run folder, resuming where it stopped."""

import json
import shutil
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from tqdm import tqdm

import embeddings
from preprocess.cleaning import PRESETS
from preprocess.dataset import Dataset, Rows
from preprocess.errors import InputError
from preprocess.files import digest, hashed
from preprocess.submission import check_submission
from zoo.config import RunConfig
from zoo.evaluation.summary import best_epoch, figure, summarise
from zoo.folder import MANIFEST, METRICS, SCORED, SHARED, RunFolder, fold_file, write_json
from zoo.outputs import Outcome, seal, write_folds, write_scores
from zoo.scored import Part, Scored
from zoo.tasks import make_task
from zoo.training.execution import HERE, Execution, Watch
from zoo.training.job import FoldResult, keeps_best_epoch
from zoo.training.preparation import Training


def run(
    config: RunConfig,
    out: Path | None = None,
    execution: Execution = HERE,
    say: Callable[[str], None] = print,
    describe_data: bool = True,
    *watchers: Watch,
) -> Outcome:
    """Train, or finish, the run that `config` describes. By default it goes under runs/."""
    runner = Runner(config, out, say, describe_data)
    return runner.run(execution, [*execution.watchers(say), *watchers])


def content_digest(rows: Rows | None) -> str | None:
    """Hash the rows as they were read, so that a moved or re-saved file is still the same data."""
    if rows is None:
        return None
    running = xxhash.xxh3_128(b"" if rows.targets is None else rows.targets.tobytes())
    for column in (rows.ids, rows.texts, rows.groups):
        running.update(json.dumps(column).encode())
    return running.hexdigest()


def data_identity(dataset: Dataset, hard_labels: bool) -> dict[str, Any]:
    translated = {"training": dataset.train_translations, "test": dataset.test_translations}
    return {
        "schema": dataset.schema.to_dict(),
        "hard_labels": hard_labels,
        "training rows": content_digest(dataset.train),
        "test rows": content_digest(dataset.test),
        "extra rows": content_digest(dataset.extra),
        **{
            f"{side} translations": hashed([own.sources, own.texts]) if own else None
            for side, own in translated.items()
        },
    }


def spelt_out(config: RunConfig, dataset: Dataset, training: Training) -> RunConfig:
    """Return the configuration with everything that was inferred written down."""
    schema = dataset.schema
    data = replace(
        config.data,
        task=schema.task,
        text_columns=schema.text_columns,
        label_columns=schema.label_coding.columns,
        group_column=schema.group_column,
    )
    return replace(config, data=data, recipe=training.recipe)


class Runner:
    def __init__(
        self, config: RunConfig, out: Path | None, say: Callable[[str], None], describe_data: bool
    ) -> None:
        """Read and check everything. Nothing is written yet."""
        self.began, self.say = time.perf_counter(), say
        self.dataset = dataset = config.load()
        check_submission(dataset, config.hard_labels)
        for note in dataset.notes if describe_data else ():
            say(note)
        self.task = make_task(dataset.schema.task, dataset.schema.labels)
        self.training = Training(
            config.recipe, self.task, dataset.train, dataset.extra, dataset.train_translations
        )
        self.config = spelt_out(config, dataset, self.training)
        used = config.recipe.vectors if self.training.learner.settings.with_vectors else ()
        self.vectors = [(name, embeddings.source_digest(name)) for name in used]
        self.identity = self.identify()
        tag = hashed(self.identity)[:8]
        self.folder = RunFolder(out or Path("runs", f"{config.recipe.entry.name}-{tag}"))

    def identify(self) -> dict[str, Any]:
        """Describe the run by content, not by path. Two commands that agree here are one run."""
        recipe = asdict(self.training.recipe) | {"vectors": [hashed for _, hashed in self.vectors]}
        identity = {"recipe": recipe, **data_identity(self.dataset, self.config.hard_labels)}
        return json.loads(json.dumps(identity))

    def run(self, execution: Execution, watchers: list[Watch]) -> Outcome:
        folder = self.folder
        folder.refuse_other_contents(self.identity)
        if self.is_finished():
            self.say(f"{folder.path} already holds this run, finished; nothing to do")
        else:
            with folder.locked():
                folder.refuse_other_contents(self.identity)  # one may have begun meanwhile
                self.fit_missing_folds(execution, watchers)
                self.finish()
        for watch in watchers:
            watch(folder)
        return Outcome(folder.path, folder.verified_metrics())

    def is_finished(self) -> bool:
        count = self.training.folds.count
        needed = [METRICS, SHARED, SCORED, "config.toml", "folds.csv", "report.html"]
        needed += [f"folds/{fold}" for fold in range(count)]
        needed += ["oof.csv"] * (count > 1) + ["submission.csv"] * (self.dataset.test is not None)
        return all(map(self.folder.has, needed))

    def fit_missing_folds(self, execution: Execution, watchers: list[Watch]) -> None:
        folder, training = self.folder, self.training
        every = range(training.folds.count)
        missing = [fold for fold in every if not folder.has(f"folds/{fold}")]
        for fold in sorted({*every} - {*missing}):
            folder.verify_sealed(f"folds/{fold}")
            self.say(f"fold {fold}: already finished")
        if prepared := folder.has(SHARED):
            folder.verify_sealed(SHARED)
            training.learner.load(folder.path / SHARED)
        elif len(missing) < len(every):
            raise folder.damaged(SHARED, "is missing")
        if not missing:
            self.write_inputs()
            return
        test = self.dataset.test.texts if self.dataset.test else []
        job = training.job(test, self.say, prepared, self.dataset.test_translations)
        if execution.in_process:  # otherwise only the workers start a backend
            self.say(device_line(training.learner.device()))
        self.write_inputs()
        if not prepared:
            folder.save_shared(training.learner)
        began = time.perf_counter()
        try:
            with closing(execution.run_folds(job, missing)) as results:
                for done, result in enumerate(results, 1):
                    self.save_fold(result)
                    if not execution.in_process and done == 1:
                        self.say(device_line(result.facts["device"]))
                    left = (time.perf_counter() - began) * (len(missing) - done) / done
                    self.say(self.fold_line(result, left))
                    for watch in watchers:
                        watch(folder)
        except InputError:
            if not folder.has("folds"):  # nothing to lose: free the folder for corrected settings
                shutil.rmtree(folder.path / SHARED)
                for name in ("config.toml", "folds.csv", MANIFEST):
                    (folder.path / name).unlink()
            raise

    def write_inputs(self) -> None:
        folder, ids = self.folder, self.dataset.train.ids
        (folder.path / METRICS).unlink(missing_ok=True)
        folder.write_json(MANIFEST, self.identity)
        folder.write_text("config.toml", self.config.to_toml())
        write_folds(folder, ids, self.training.folds.assigned)

    def save_fold(self, result: FoldResult) -> None:
        with self.folder.sealed(f"folds/{result.fold}") as partial:
            for epoch, fitted in [(None, result), *enumerate(result.by_epoch, 1)]:
                np.savez(
                    partial / fold_file("weights", epoch), allow_pickle=False, **fitted.weights
                )
                scores = partial / fold_file("scores", epoch)
                np.savez(scores, out_of_fold=fitted.out_of_fold, test=fitted.test)
            write_json(partial / "fold.json", result.facts)

    def fold_line(self, result: FoldResult, seconds_left: float) -> str:
        parts = [f"fold {result.fold}: fitted in {result.facts['fit_seconds']:.0f} s"]
        if scores := result.facts["held_out"]:
            parts.append(f"{self.task.headline} {figure(scores[self.task.headline])}")
        if seconds_left:
            parts.append(f"about {tqdm.format_interval(seconds_left)} left")
        return ", ".join(parts)

    def finish(self) -> None:
        folder, dataset, task, folds = self.folder, self.dataset, self.task, self.training.folds
        facts = [folder.read_json(f"folds/{fold}/fold.json") for fold in range(folds.count)]
        kept = best_epoch(task, facts) if keeps_best_epoch(self.training.learner.settings) else None
        name = fold_file("scores", kept)
        stored = [folder.read_arrays(f"folds/{fold}/{name}") for fold in range(folds.count)]
        out_of_fold = np.empty((len(folds.assigned), len(task.labels)))
        for fold, scores in enumerate(stored):
            out_of_fold[folds.validated(fold)] = scores["out_of_fold"]
        test = task.average([scores["test"] for scores in stored], self.training.average)
        scored = Scored(
            Part.of(dataset.train, out_of_fold, folds.assigned).with_mentions(dataset.train.texts)
            if folds.count > 1
            else Part.of(dataset.train, None, folds.assigned),
            Part.of(dataset.test, test) if dataset.test else None,
            dataset.sample.ids if dataset.sample else None,
        )
        write_scores(folder, dataset.schema, scored, self.config.hard_labels)
        metrics = {
            "model": self.training.recipe.model,
            "settings": self.settings(),
            **summarise(task, scored, facts),
            "best_epoch": best_epoch(task, facts),
            "kept_epoch": kept,
            "device": facts[0]["device"],
            "inputs": {str(path): digest(path) for path in dataset.files} | dict(self.vectors),
            "seconds": time.perf_counter() - self.began,
        }
        seal(folder, metrics, scored, [SHARED, *(f"folds/{fold}" for fold in range(folds.count))])

    def settings(self) -> dict[str, Any]:
        """Return the recipe as one flat table, for people to read."""
        options = asdict(self.training.recipe)
        steps = tuple(options["preprocess"])
        presets = [name for name, own in PRESETS.items() if own == steps]
        options["preprocess"] = ",".join(presets or steps)
        options["vectors"] = ", ".join(Path(name).name for name, _ in self.vectors) or "none"
        options["extra_rows"] = len(self.dataset.extra.ids) if self.dataset.extra else 0
        options["translations"] = len(self.dataset.train_translations)
        own = options.pop("settings")
        return options | own


def device_line(facts: dict[str, str]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in facts.items())
