"""Run a network over a corpus in batches, whichever runtime the network is in."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from preprocess.corpus import Corpus
from zoo.settings import NeuralSettings
from zoo.training.augment import augmented_copy
from zoo.training.batches import counts_of, padded, scoring_batches


def score_in_batches(
    step: Callable[..., Any],
    corpus: Corpus,
    settings: NeuralSettings,
    scale: int = 1,
    threads: int = 1,
) -> np.ndarray:
    """Return what `step` gives for each row, averaged over the row's test-time copies."""
    batches = list(scoring_batches(np.minimum(corpus.lengths, settings.max_length), scale))

    def score(copy: int, rows: np.ndarray) -> Any:
        ids = augmented_copy(padded(corpus, rows, settings.max_length), copy, settings.tta)
        return step(ids, *counts_of(corpus, rows))

    with ThreadPoolExecutor(threads) as pool:
        each = pool.map if min(threads, len(batches)) > 1 else map
        # Results are read only at the end, which keeps a GPU busy.
        copies = [list(each(partial(score, copy), batches)) for copy in range(settings.tta + 1)]
    return np.mean(list(map(np.concatenate, copies)), axis=0)[np.argsort(np.concatenate(batches))]
