"""A factory's Keras model, built once for training and once for scoring."""

import random
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import keras
import numpy as np

from preprocess.corpus import Corpus
from preprocess.errors import InputError
from zoo.device import backend_name, recurrent_kernel, start_keras, usable_cores
from zoo.layers.dropout import ChannelDropout
from zoo.layers.recurrent import RecurrentEncoder
from zoo.learners.base import Observer, Weights
from zoo.learners.blueprint import OUTPUT, PRETRAINED, Blueprint, word_vectors
from zoo.learners.scoring import score_in_batches
from zoo.settings import NeuralSettings
from zoo.tasks import Task
from zoo.training.fit import Trainer
from zoo.training.steps import Step, scoring_step

GPU_BATCH_SCALE = 16


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed Keras while layers are made, and hand the caller's random streams back afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    keras.utils.set_random_seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def dropouts_in(model: keras.Model) -> list[ChannelDropout]:
    layers = [getattr(layer, "drop", layer) for layer in model.layers]
    return [layer for layer in layers if isinstance(layer, ChannelDropout)]


class Network:
    """Folds take turns in these two models. All models share the frozen tables."""

    def __init__(
        self,
        factory: Callable[[Blueprint], keras.Model],
        settings: NeuralSettings,
        task: Task,
        tables: list[np.ndarray],
    ) -> None:
        self.factory = factory
        self.settings = settings
        self.task = task
        self.learned = tables[0] if tables and settings.trainable else None
        self.frozen = [
            word_vectors(table, trainable=False, channel=channel)
            for channel, table in enumerate(tables)
            if channel or not settings.trainable
        ]
        auto = "mixed" if start_keras() else "float32"
        self.mixed = (auto if settings.precision == "auto" else settings.precision) == "mixed"
        self.trainer: Trainer | None = None
        self.loaded: Weights | None = None  # the fold whose weights the scoring model holds
        self.bagged: tuple[list[Weights], Step] | None = None
        self.lock = threading.Lock()

    def build(self, seed: int = 0, mixed: bool = False) -> keras.Model:
        with seeded(seed):
            own = [] if self.learned is None else [word_vectors(self.learned, True, channel=0)]
            model = self.factory(Blueprint(self.settings, self.task, own + self.frozen, mixed))
        expected = (None, len(self.task.labels))
        if not isinstance(model, keras.Model) or model.output_shape != expected:
            raise InputError(
                f"the factory {self.factory.__name__} must return a keras.Model with output "
                f"shape {expected}, as net.finish(features) does for (rows, size) features"
            )
        return model

    def fold_variables(self, model: keras.Model) -> list[keras.Variable]:
        """Leave out what is pretrained and frozen, which the run stores once."""
        shared = {id(layer.table) for layer in self.frozen}
        for encoder in (layer for layer in model.layers if layer.name == PRETRAINED):
            shared |= set(map(id, encoder.non_trainable_weights))
        return [variable for variable in model.weights if id(variable) not in shared]

    @cached_property
    def scorer(self) -> keras.Model:
        return self.build()

    @cached_property
    def score_batch(self) -> Step:
        return scoring_step(self.scorer)

    def fit(self, corpus: Corpus, targets: np.ndarray, seed: int, observer: Observer) -> Weights:
        patience = self.settings.early_stopping
        if not patience:
            return deque(self.epochs(corpus, targets, seed, observer), maxlen=1).pop()
        order = np.random.default_rng(seed).permutation(len(corpus))
        watched, used = np.split(order, [max(1, len(order) // 10)])
        best: tuple[float, int, Weights] = (np.inf, 0, {})
        for epoch, weights in enumerate(self.epochs(corpus[used], targets[used], seed, observer)):
            with self.lock:
                self.load(weights)
                scores = self.score(corpus[watched])
            loss = self.task.losses(targets[watched], scores).mean()
            if loss < best[0]:
                best = (loss, epoch, weights)
            elif epoch - best[1] >= patience:
                break
        return best[2]

    def epochs(
        self, corpus: Corpus, targets: np.ndarray, seed: int, observer: Observer
    ) -> Iterator[Weights]:
        fresh = self.build(seed, self.mixed)
        for layer in fresh.layers:
            if layer.name == OUTPUT:
                # Rare labels would spend the first epoch on learning how rare they are.
                layer.bias.assign(self.task.prior_logits(targets))
        self.trainer = self.trainer or Trainer(fresh, self.settings, self.task, self.mixed)
        self.trainer.restart(fresh)
        kept = self.fold_variables(self.trainer.model)
        return self.trainer.epochs(corpus, targets, kept, seed, observer)

    def samples(self, weights: Weights, corpus: Corpus) -> list[np.ndarray]:
        """Return the scores of each Monte Carlo pass, or of the one plain pass."""
        with self.lock:
            self.load(weights)
            if not self.settings.mc_dropout:
                return [self.score(corpus)]
            self.loaded = None  # the masks are among the weights
            # Seeded by the fold's own weights, so that folds draw differently but repeatably.
            random = np.random.default_rng(list(weights["0"].ravel()[-4:].tobytes()))
            drawn = []
            for _ in range(self.settings.mc_dropout):
                for layer in dropouts_in(self.scorer):
                    layer.sample(random)
                drawn.append(self.score(corpus))
            return drawn

    def score(self, corpus: Corpus, step: Step | None = None) -> np.ndarray:
        scale = GPU_BATCH_SCALE if start_keras() else 1
        # A head's small operations fill one core, so the next batch's RNN runs meanwhile.
        threads = min(2, usable_cores()) if scale == 1 and backend_name() == "tensorflow" else 1
        return score_in_batches(step or self.score_batch, corpus, self.settings, scale, threads)

    def side_by_side(self, folds: list[Weights], corpus: Corpus) -> np.ndarray:
        """Return (rows, folds, outputs) scores from one call, with no weights to swap."""
        with self.lock:
            if self.bagged is None or self.bagged[0] is not folds:
                self.bagged = (folds, scoring_step(*map(self.restored, folds)))
            return self.score(corpus, self.bagged[1]).reshape(len(corpus), len(folds), -1)

    def restored(self, weights: Weights) -> keras.Model:
        model = self.build()
        self.assign(model, weights)
        return model

    def load(self, weights: Weights) -> None:
        if weights is not self.loaded:
            self.loaded = None
            self.assign(self.scorer, weights)
            self.loaded = weights

    def assign(self, model: keras.Model, weights: Weights) -> None:
        variables = self.fold_variables(model)
        arrays = [values for name, values in weights.items() if name.isdigit()]
        if [tuple(v.shape) for v in variables] != [values.shape for values in arrays]:
            raise InputError(
                f"the saved weights do not fit what the factory {self.factory.__name__} builds "
                "now; restore its earlier definition, or train again"
            )
        for variable, values in zip(variables, arrays, strict=True):
            variable.assign(values)

    def device(self) -> dict[str, str]:
        gpus = start_keras()
        facts = {
            "device": f"CUDA ({gpus[0]})" if gpus else "CPU",
            "backend": backend_name(),
            "precision": "mixed" if self.mixed else "float32",
        }
        for layer in self.scorer.layers:
            if isinstance(layer, RecurrentEncoder):
                facts["kernel"] = recurrent_kernel(layer.cell, self.mixed)
        return facts
