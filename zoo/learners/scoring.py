"""Run a network over a corpus in batches, whichever runtime the network is in."""

from collections.abc import Callable
from typing import Any

import numpy as np

from preprocess.corpus import Corpus
from zoo.settings import NeuralSettings
from zoo.training.augment import augmented_copy
from zoo.training.batches import counts_of, padded, scoring_batches


def score_in_batches(
    step: Callable[..., Any], corpus: Corpus, settings: NeuralSettings, scale: int = 1
) -> np.ndarray:
    """Return what `step` gives for each row, averaged over the row's test-time copies."""
    batches = list(scoring_batches(np.minimum(corpus.lengths, settings.max_length), scale))
    places, copies = np.argsort(np.concatenate(batches)), []
    for copy in range(settings.tta + 1):
        pending = []  # read only at the end, which keeps a GPU busy
        for rows in batches:
            ids = augmented_copy(padded(corpus, rows, settings.max_length), copy, settings.tta)
            pending.append(step(ids, *counts_of(corpus, rows)))
        copies.append(np.concatenate(pending)[places])
    return np.mean(copies, axis=0)
