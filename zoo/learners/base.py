"""The contract between a model of any kind and the runner."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from preprocess.errors import InputError
from preprocess.options import TASKS

if TYPE_CHECKING:
    from preprocess.corpus import Corpus
    from zoo.tasks import Task

# All that one fold learns. Plain arrays need no pickle, and travel between processes.
Weights = dict[str, np.ndarray]

CLASS_SETTINGS = ("priors", "loss", "label_smoothing", "class_weights")


@dataclass(frozen=True)
class Sources:
    """What a learner may see before the folds: texts and vectors, but no labels."""

    train: "Corpus"
    later: "Corpus"  # texts to be scored: keep their words, but learn nothing from them
    vectors: Sequence[str] = ()
    allow_pickle: bool = False
    seed: int = 0
    say: Callable[[str], None] = lambda line: None


class Observer:
    """Hears how a fit goes. It cannot steer the fit, so validation rows cannot either."""

    def started(self, steps: int | None) -> None:
        """The fit will take this many steps, if that is known."""

    def stepped(self) -> None:
        """One step is done."""

    def epoch_ended(self, loss: float, weights: Weights) -> None:
        """One pass over the rows is done, and this is what the fit would return now."""


class Learner(ABC):
    """What the folds of one run share, and how each of them is fitted and scored.

    Features are any object with a length that an array of row numbers can index.
    """

    serves: ClassVar[tuple[str, ...]] = TASKS
    on_gpu: ClassVar[bool] = False  # whether a fold can use one

    def __init__(self, settings: Any, task: "Task") -> None:
        if task.name not in self.serves:
            raise InputError(
                f"this model cannot serve a {task.name} task, only {', '.join(self.serves)}; "
                "choose another --model"
            )
        if not task.has_classes:
            defaults = type(settings)()
            for name in CLASS_SETTINGS:
                if getattr(settings, name, None) != getattr(defaults, name, None):
                    raise InputError(f"{name} is about classes, and regression has none")
        self.priors = task.parse_priors(settings.priors)
        self.settings = settings
        self.task = task

    @abstractmethod
    def prepare(self, sources: Sources) -> None:
        """Learn what all folds share, such as a vocabulary."""

    @abstractmethod
    def encode(self, corpus: "Corpus") -> Any:
        """Return features with one row for each of the corpus's."""

    @abstractmethod
    def fit(self, features: Any, targets: np.ndarray, seed: int, observer: Observer) -> Weights:
        """Fit one fold from scratch. `targets` is (rows, outputs), NaN where unknown."""

    @abstractmethod
    def predict(self, weights: Weights, features: Any) -> np.ndarray:
        """Return (rows, outputs) scores. A row's scores must not depend on the other rows."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what `prepare` learned into an empty folder, with no pickle and no comment."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Read what `save` wrote, in place of `prepare`."""

    def windows(self, corpus: "Corpus") -> tuple[Any, np.ndarray]:
        """Return the features of the windows in which texts are scored, and each text's count."""
        windows, counts = corpus.windows(self.settings.max_length)
        return self.encode(windows), counts

    def predict_folds(self, folds: list[Weights], features: Any) -> list[np.ndarray]:
        """Return `predict` for each fold. A learner may have a quicker way than one by one."""
        return [self.predict(weights, features) for weights in folds]

    def samples(self, weights: Weights, features: Any) -> list[np.ndarray]:
        """Return the scores whose mean `predict` is, for a learner that draws several."""
        return [self.predict(weights, features)]

    def parameters(self, weights: Weights) -> int:
        """Count the numbers that one fold learned."""
        return sum(values.size for values in weights.values())

    def device(self) -> dict[str, str]:
        """Say where and how this process fits and scores."""
        return {"device": "CPU"}
