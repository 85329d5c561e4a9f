"""From members to an ensemble's run folder."""

import json
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from preprocess.files import atomic, hashed
from zoo.ensemble.base import SHARES
from zoo.ensemble.members import Member, read_members
from zoo.ensemble.options import EnsembleOptions
from zoo.ensemble.panel import Panel
from zoo.ensemble.validation import Contest, Entry
from zoo.evaluation.intervals import headline
from zoo.evaluation.metrics import correlations
from zoo.evaluation.summary import summarise, training_seconds
from zoo.folder import COMBINER, MANIFEST, MEMBERS, METRICS, RunFolder
from zoo.outputs import Outcome, seal, write_folds, write_scores
from zoo.scored import Scored


def ensemble(
    sources: Sequence[str],
    options: EnsembleOptions,
    out: Path | None = None,
    say: Callable[[str], None] = print,
) -> Outcome:
    """Combine runs or files of scores. By default the result goes under runs/."""
    builder = Builder(read_members(sources, out), options)
    folder = RunFolder(out or Path("runs", f"ensemble-{hashed(builder.identity)[:8]}"))
    folder.refuse_other_contents(builder.identity)
    if folder.has(METRICS):
        say(f"{folder.path} already holds this ensemble, finished; nothing to do")
    else:
        with folder.locked():
            folder.refuse_other_contents(builder.identity)
            builder.write(folder)
    return Outcome(folder.path, folder.verified_metrics())


class Builder:
    def __init__(self, members: list[Member], options: EnsembleOptions) -> None:
        """Check that the members and options fit together. Nothing is fitted or written yet."""
        self.began, self.members = time.perf_counter(), members
        self.panel = panel = Panel(members)
        self.hard_labels = options.hard_labels or panel.leader.hard_labels
        self.contest = Contest(panel, options)
        if self.hard_labels:
            self.contest.task.decide(np.zeros((1, len(panel.schema.labels))))  # regression refuses
        identity = {
            "members": [member.key for member in members],
            "options": asdict(options),
            "schema": panel.schema.to_dict(),
            "hard_labels": self.hard_labels,
        }
        self.identity = json.loads(json.dumps(identity))

    def write(self, folder: RunFolder, copy_members: bool = True) -> dict[str, RunFolder]:
        """Fit and save the ensemble, in place of any there. Return the runs that it needs."""
        panel, task = self.panel, self.contest.task
        method, entry, table = self.contest.decide()
        scored = self.scored(entry)
        kept = [self.members[place] for place in entry.final.members]
        blind = [member.name for member in kept if not member.sources]
        needed = {key: run for member in kept for key, run in member.sources.items()}
        fold_count = 0 if panel.folds is None else len(np.unique(panel.folds))
        settings = {"method": method} | {
            name: value for name, value in asdict(self.contest.options).items() if value
        }
        shares = entry.final.weights[SHARES]
        metrics = {
            "model": "ensemble",
            "method": method,
            "methods": table,
            "members": self.describe(
                dict(zip(entry.final.members.tolist(), shares, strict=True)),
                entry.additions() if panel.train else {},
            ),
            "settings": settings | {"members": len(kept)},
            **summarise(task, scored, [{}] * fold_count),
            "notes": [*panel.notes, *self.contest.notes, *self.warnings(blind, bool(table))],
            "device": {},
            "members_seconds": sum(training_seconds(run.metrics()) for run in needed.values()),
        }
        needed = {} if blind else needed

        (folder.path / METRICS).unlink(missing_ok=True)
        folder.write_json(MANIFEST, self.identity)
        if copy_members:
            hold_exactly(folder, needed)
        shutil.rmtree(folder.path / COMBINER, ignore_errors=True)
        with folder.sealed(COMBINER) as partial:
            np.savez(partial / "weights.npz", allow_pickle=False, **entry.final.weights)
        names = [member.name for member in self.members]
        folder.write_text("config.toml", tomli_w.dumps({"members": names, **settings}))
        if panel.rows and panel.folds is not None:
            write_folds(folder, panel.rows.ids, panel.folds)
        write_scores(folder, panel.schema, scored, self.hard_labels)
        seal(folder, metrics | {"seconds": time.perf_counter() - self.began}, scored, [COMBINER])
        return needed

    def scored(self, entry: Entry) -> Scored:
        panel, held_out = self.panel, entry.out_of_fold if self.panel.train else None
        train = panel.rows and replace(panel.rows, scores=held_out, folds=panel.folds)
        if not panel.test:
            return Scored(train, None)
        test = replace(panel.test.rows, scores=entry.scores(panel.test))
        return Scored(train, test, panel.leader.scored.submission_ids)

    def describe(self, shares: dict[int, np.ndarray], adds: dict[int, float]) -> list[Any]:
        panel, contest = self.panel, self.contest
        side = panel.train or panel.test
        alike = correlations(side.scores).tolist() if side else [[]] * len(self.members)
        totals = np.sum(list(shares.values()), axis=0).clip(1e-30)
        described = []
        for place, member in enumerate(self.members):
            own = panel.train and headline(contest.task, contest.targets, panel.train.scores[place])
            weights = shares.get(place, 0) / totals
            described.append(
                {
                    "name": member.name,
                    "key": member.key if member.sources else None,
                    "kept": place in shares,
                    "score": own,
                    "weight": float(weights.mean()),
                    "weights": dict(zip(contest.task.labels, weights.tolist(), strict=True)),
                    "adds": adds.get(place),
                    "correlations": alike[place],
                }
            )
        return described

    def warnings(self, blind: list[str], compared: bool) -> list[str]:
        lines = []
        if compared:
            lines.append("The method was chosen on these folds, which flatters it very slightly.")
        if blind:
            lines.append(
                f"This ensemble cannot score new text: it has only scores from {', '.join(blind)}."
            )
        return lines


def hold_exactly(folder: RunFolder, runs: dict[str, RunFolder]) -> None:
    """Copy what each run needs in order to predict, so that the original can be deleted."""
    for key, run in runs.items():
        if not folder.has(f"{MEMBERS}/{key}"):
            with atomic(folder.path / MEMBERS / key) as partial:
                run.copy_files([METRICS, *run.verified_metrics()["checksums"]], partial)
    for path in (folder.path / MEMBERS).glob("*"):
        if path.name not in runs:
            shutil.rmtree(path)
