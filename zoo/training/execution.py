"""How a run is carried out. None of it changes the scores, so none of it is in config.toml."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from zoo.device import usable_cores
from zoo.extras import require_extra
from zoo.training import cluster, workers

if TYPE_CHECKING:
    from zoo.folder import RunFolder
    from zoo.training.job import FoldJob, FoldResult

MOST_RUNS_AT_ONCE = 8  # each holds its rows and vectors on this machine

Watch = Callable[["RunFolder"], None]  # called after each fold is saved, and at the end


@dataclass(frozen=True)
class Execution:
    workers: int = 1
    ray: str | None = None  # a cluster's address
    track: str | None = None
    isolated: bool = False  # even one worker is a process of its own, which may crash alone

    def __post_init__(self) -> None:
        if self.ray:
            require_extra("ray", "ray")
        if self.track:
            require_extra("mlflow", "mlflow")

    @property
    def in_process(self) -> bool:
        return self.workers == 1 and not self.ray and not self.isolated

    def folds_at_once(self, folds: int) -> int:
        if self.ray:
            return cluster.connect(self.ray).slots(folds)
        return min(self.workers, usable_cores())

    def runs_at_once(self, folds: int) -> int:
        """On a cluster, one more run than fills it, which is prepared while the others train."""
        return (
            min(MOST_RUNS_AT_ONCE, 2 + (self.folds_at_once(folds) - 1) // folds) if self.ray else 1
        )

    def run_folds(
        self, job: "FoldJob", folds: Sequence[int]
    ) -> Generator["FoldResult", None, None]:
        if self.ray:
            return cluster.run_folds(job, folds, self.ray)
        return workers.run_folds(job, folds, self.workers, self.isolated)

    def watchers(self, say: Callable[[str], None]) -> list[Watch]:
        from zoo.training.tracking import Tracker

        return [Tracker(say).catch_up] if self.track else []


HERE = Execution()
