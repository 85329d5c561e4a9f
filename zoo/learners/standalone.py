"""A factory's plain Keras model, for people with their own training loop."""

from typing import TYPE_CHECKING, Any

import numpy as np

from preprocess.errors import InputError
from zoo.device import start_keras
from zoo.learners.vocabulary import TRAINED_SIZE, random_table
from zoo.registry import find
from zoo.settings import NeuralSettings
from zoo.tasks import make_task

if TYPE_CHECKING:
    import keras


def create_model(
    name: str,
    matrix: np.ndarray | list[np.ndarray] | None = None,
    *,
    outputs: int = 6,
    task: str = "multi-label",
    seed: int = 0,
    **settings: Any,
) -> "keras.Model":
    """Build an uncompiled model from (rows, width) token ids to (rows, outputs) scores.

    Pad with id 0, on the right. Row i of `matrix` is the vector of id i, and is frozen unless
    `trainable=True`. With no matrix, a table of `vocabulary_size` (20,000) by `embedding_size`
    (100) starts at random and is trained. Other keywords are the model's settings.

    `double_channel` takes a list of two matrices. `bilstm_bigru` has a second input, the rows of
    `preprocess.counts.text_counts`.
    """
    entry = find(name)
    if isinstance(entry.factory, type) or not issubclass(entry.settings, NeuralSettings):
        raise InputError(f"{name} is not a Keras model over word ids; use zoo.Classifier({name!r})")
    if matrix is None:
        settings = {"trainable": True, "vocabulary_size": 20_000} | settings
    parsed = entry.settings.parse(settings)
    if matrix is None:
        matrix = random_table(parsed.vocabulary_size, parsed.embedding_size or TRAINED_SIZE, seed)
    given = list(matrix) if np.ndim(matrix[0]) == 2 else [matrix] * parsed.channels
    if len(given) != parsed.channels:
        raise InputError(f"{name} takes {parsed.channels} matrices, not {len(given)}")
    start_keras()
    from zoo.learners.network import Network

    labelled = make_task(task, [str(number) for number in range(outputs)])
    network = Network(
        entry.factory, parsed, labelled, [np.asarray(one, np.float32) for one in given]
    )
    return network.build(seed, mixed=parsed.precision == "mixed")
