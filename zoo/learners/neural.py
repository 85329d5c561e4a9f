"""The learner behind every Keras factory. Keras loads when a fold first needs it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from preprocess.corpus import Corpus
from zoo.device import make_deterministic, start_keras
from zoo.learners.base import Learner, Observer, Sources, Weights
from zoo.settings import NeuralSettings

if TYPE_CHECKING:
    from zoo.learners.network import Network
    from zoo.tasks import Task

# For more, swapping the folds' weights through one model costs little, and takes less memory.
FEW_WINDOWS = 1024


class NeuralLearner(Learner):
    on_gpu = True

    def __init__(self, settings: NeuralSettings, task: "Task", factory: Callable[..., Any]) -> None:
        super().__init__(settings, task)
        self.factory = factory

    def __getstate__(self) -> dict[str, Any]:
        # scikit-learn copies estimators between processes; the Keras models are rebuilt there.
        return {name: value for name, value in vars(self).items() if name != "network"}

    @cached_property
    def network(self) -> "Network":
        if self.settings.deterministic:
            make_deterministic()
        start_keras()
        return self.make_network()

    def make_network(self) -> "Network":
        from zoo.learners.network import Network

        return Network(self.factory, self.settings, self.task, self.vocabulary.tables)

    def prepare(self, sources: Sources) -> None:
        from zoo.learners.vocabulary import Vocabulary

        self.vocabulary = Vocabulary.build(sources, self.settings)

    def encode(self, corpus: Corpus) -> Corpus:
        return self.vocabulary.encode(corpus)

    def fit(self, features: Corpus, targets: np.ndarray, seed: int, observer: Observer) -> Weights:
        return self.network.fit(features, targets, seed, observer)

    def predict(self, weights: Weights, features: Corpus) -> np.ndarray:
        return np.mean(self.samples(weights, features), axis=0)

    def predict_folds(self, folds: list[Weights], features: Corpus) -> list[np.ndarray]:
        if len(folds) == 1 or len(features) > FEW_WINDOWS or self.settings.mc_dropout:
            return super().predict_folds(folds, features)
        return list(self.network.side_by_side(folds, features).swapaxes(0, 1))

    def samples(self, weights: Weights, features: Corpus) -> list[np.ndarray]:
        return self.network.samples(weights, features)

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)

    def load(self, folder: Path) -> None:
        from zoo.learners.vocabulary import Vocabulary

        self.vocabulary = Vocabulary.load(folder)

    def device(self) -> dict[str, str]:
        return self.network.device()
