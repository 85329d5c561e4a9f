"""Train a plan's runs while there is time, then stack and blend those that finished.

The folder is the final ensemble. It also holds runs/ and auto.json.
"""

import math
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

import embeddings
from preprocess.errors import InputError
from preprocess.files import hashed
from preprocess.submission import check_submission
from zoo.auto.child import train_before
from zoo.auto.plan import Plan
from zoo.bag import make_learner
from zoo.config import RunConfig
from zoo.ensemble.build import Builder
from zoo.ensemble.members import Member
from zoo.ensemble.options import EnsembleOptions, hindrance
from zoo.folder import METRICS, RunFolder, differing
from zoo.outputs import Outcome
from zoo.tasks import make_task
from zoo.training.execution import Execution
from zoo.training.preparation import Training
from zoo.training.runner import data_identity

CAMPAIGN = "auto.json"
# Held back for combining: a fixed part, and a part for each million of the members' scores.
FINISH_SECONDS, SECONDS_PER_MILLION = 10, 10
LEAST_SECONDS = 15  # with less left, a run would only start up


@dataclass
class Campaign:
    config: RunConfig
    plan: Plan
    out: Path | None
    execution: Execution
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        """Check the files and the plan, so that no mistake waits for its turn to show."""
        config = self.config
        if config.recipe.folds == 1:
            raise InputError("runs are combined on out-of-fold scores; give at least 2 --folds")
        dataset = config.load()
        check_submission(dataset, config.hard_labels)
        for note in dataset.notes:
            self.say(note)
        self.task = make_task(dataset.schema.task, dataset.schema.labels)
        Training(config.recipe, self.task, dataset.train, dataset.extra)  # refuses lopsided folds
        self.scores_per_run = len(dataset.train.ids) * len(self.task.labels)
        self.identity = data_identity(dataset, config.hard_labels) | {
            "folds": config.recipe.folds,
            "fold_seed": config.recipe.fold_seed,
        }
        self.folder = RunFolder(self.out or Path("runs", f"auto-{hashed(self.identity)[:8]}"))
        self.runs = self.named_runs()
        self.stacks = [stack for stack in self.plan.stacks if self.can_use(stack)]
        self.blend = self.plan.blend if self.can_use(self.plan.blend) else EnsembleOptions()

    def named_runs(self) -> dict[str, RunConfig]:
        runs, digest, refused = {}, cache(embeddings.source_digest), {}
        for recipe in self.plan.recipes:
            try:
                make_learner(recipe.entry, recipe.parsed_settings(), self.task)
            except InputError as error:
                refused[recipe.model] = error
                continue
            content = asdict(recipe) | {"vectors": [digest(name) for name in recipe.vectors]}
            runs[f"{recipe.entry.name}-{hashed(content)[:6]}"] = replace(self.config, recipe=recipe)
        for model, reason in refused.items():
            self.say(f"leaving out {model}: {reason}")
        return runs

    def can_use(self, options: EnsembleOptions) -> bool:
        if reason := options.method and hindrance(options.method, self.task, None):
            self.say(f"leaving out the method {options.method}: {reason}")
        return not reason

    def run(self, deadline: float = math.inf) -> Outcome:
        """`deadline` is on `time.monotonic()`. One run is finished whatever it says."""
        with self.folder.locked():
            self.folder.claim(CAMPAIGN, self.identity, "zoo auto")
            for name, config in self.runs.items():
                self.train(name, config, deadline)
            if not self.finished():
                raise InputError("no run finished; see the errors above")
            self.combine()
        self.say(f"{len(self.finished())} of the recipe's {len(self.runs)} runs have finished.")
        return Outcome(self.folder.path, self.folder.verified_metrics())

    def run_folder(self, name: str) -> RunFolder:
        return RunFolder(self.folder.path / "runs" / name)

    def finished(self) -> list[str]:
        return [name for name in self.runs if self.run_folder(name).has(METRICS)]

    def train(self, name: str, config: RunConfig, deadline: float) -> None:
        folder, done = self.run_folder(name), self.finished()
        millions = (len(done) + 1) * self.scores_per_run / 1e6
        stop = deadline - FINISH_SECONDS - SECONDS_PER_MILLION * millions if done else math.inf
        if name in done or time.monotonic() + LEAST_SECONDS > stop:
            return
        self.say(f"== {name}")
        if not train_before(stop, config, folder, self.execution, self.say):
            self.say("stopped, as it would not finish in time; its finished folds are kept")
        elif not folder.has(METRICS):
            self.say("it failed; going on without it")

    def combine(self) -> None:
        record = self.identity | {
            "combined": hashed([self.finished(), str(self.stacks), str(self.blend)])
        }
        if self.folder.has(METRICS) and not differing(record, self.folder.read_json(CAMPAIGN)):
            return
        self.say("== combining")
        members = [Member.of_run(self.run_folder(name), name) for name in self.finished()]
        with tempfile.TemporaryDirectory() as scratch:
            stacked = []
            for options in self.stacks if len(members) > 1 else []:
                stack = RunFolder(Path(scratch, str(options.method)))
                inner = Builder(members, options).write(stack, copy_members=False)
                stacked.append(Member.of_run(stack, stack.path.name, inner))
            Builder(stacked or members, self.blend).write(self.folder)
        self.folder.write_json(CAMPAIGN, record)
