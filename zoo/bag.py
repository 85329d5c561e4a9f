"""The one prediction path: text -> tokens -> windows -> each fold's scores -> their average."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from preprocess.cleaning import Cleaner
from preprocess.corpus import Corpus
from preprocess.counts import text_counts
from zoo.learners.base import Learner, Weights
from zoo.learners.neural import NeuralLearner
from zoo.registry import Entry
from zoo.scorer import Chunk, Scorer
from zoo.settings import Settings
from zoo.tasks import Task, known_mean

# Kept with a fold's weights: what undoes the standardising of regression targets, and the labels'
# rates in its training rows.
SHIFT, SCALE, RATES = "target_shift", "target_scale", "target_rates"


def make_learner(entry: Entry, settings: Any, task: Task) -> Learner:
    if isinstance(entry.factory, type):
        return entry.factory(settings, task)
    return NeuralLearner(settings, task, entry.factory)


def target_facts(task: Task, targets: np.ndarray) -> Weights:
    shift, scale = task.scaling(targets)
    return {SHIFT: shift, SCALE: scale, RATES: known_mean(targets).clip(1e-4, 1 - 1e-4)}


def read_corpus(texts: Sequence[str], cleaner: Cleaner, settings: Settings) -> Corpus:
    corpus = Corpus.from_texts(texts, cleaner, settings.tokenizer())
    return replace(corpus, text_counts=text_counts(texts)) if settings.with_counts else corpus


@dataclass(frozen=True)
class Windows:
    """Whole texts as a learner's features, a row per window."""

    features: Any
    counts: np.ndarray  # windows in each text

    @classmethod
    def of(cls, learner: Learner, corpus: Corpus) -> Self:
        return cls(*learner.windows(corpus))

    def select(self, chosen: np.ndarray) -> Self:
        """Keep the texts where the boolean `chosen` is true."""
        rows = np.flatnonzero(np.repeat(chosen, self.counts))
        return type(self)(self.features[rows], self.counts[chosen])

    def score(self, learner: Learner, weights: Weights) -> np.ndarray:
        """Return one fold's scores, a row per text."""
        if not len(self.counts):
            return np.empty((0, len(learner.task.labels)))
        return self.merged(learner, weights, learner.predict(weights, self.features))

    def samples(self, learner: Learner, weights: Weights) -> list[np.ndarray]:
        drawn = learner.samples(weights, self.features)
        return [self.merged(learner, weights, scores) for scores in drawn]

    def merged(self, learner: Learner, weights: Weights, scores: np.ndarray) -> np.ndarray:
        scores = scores * weights[SCALE] + weights[SHIFT]
        if learner.priors is not None:
            scores = learner.task.reweighted(scores, weights[RATES], learner.priors)
        return learner.task.merge_windows(scores, self.counts)


@dataclass
class Bag(Scorer):
    """The folds' models, which score together."""

    learner: Learner
    cleaner: Cleaner
    average: str
    folds: list[Weights] = field(repr=False)

    def __post_init__(self) -> None:
        self.task = self.learner.task

    def windows(self, chunk: Chunk) -> Windows:
        settings = self.learner.settings
        reading = (self.cleaner.steps, settings.tokenizer(), settings.with_counts)
        corpus = chunk.once(reading, lambda: read_corpus(chunk.texts, self.cleaner, settings))
        return Windows.of(self.learner, corpus)

    def score_chunk(self, chunk: Chunk) -> np.ndarray:
        windows = self.windows(chunk)
        scores = self.learner.predict_folds(self.folds, windows.features)
        by_fold = list(map(partial(windows.merged, self.learner), self.folds, scores))
        return self.task.average(by_fold, self.average)

    def sample_chunk(self, chunk: Chunk) -> list[np.ndarray]:
        windows = self.windows(chunk)
        return [one for weights in self.folds for one in windows.samples(self.learner, weights)]
