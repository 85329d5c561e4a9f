"""What a factory builds on: the inputs, the word vectors, shared blocks and the task's output."""

from collections import Counter
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from preprocess.counts import COUNT_NAMES
from zoo.layers.dropout import ChannelDropout
from zoo.layers.pooling import POOLINGS
from zoo.layers.recurrent import BiRNN, RecurrentEncoder
from zoo.layers.words import Tensor, TokenMask, WordVectors
from zoo.tasks import Task

OUTPUT = "output"
PRETRAINED = "pretrained"  # names a layer whose frozen weights are the same in every fold


def word_vectors(matrix: np.ndarray, trainable: bool, channel: int) -> WordVectors:
    name = f"vectors_{channel + 1}" if channel else "vectors"
    layer = WordVectors(*matrix.shape, trainable=trainable, dtype="float32", name=name)
    layer.table.assign(matrix)
    return layer


class Blueprint:
    """A factory's one argument.

    `ids` is the (rows, width) input, padded with 0 on the right. `tokens` is 1.0 on its tokens and
    0.0 on its padding: a model must use it wherever it mixes positions, or a text's scores would
    depend on its batch. The methods here do.
    """

    def __init__(self, settings: Any, task: Task, tables: list[WordVectors], mixed: bool) -> None:
        self.settings = settings
        self.task = task
        self.tables = tables
        # States lie in [-1, 1], so half precision is safe in an RNN. Sums over tokens are not.
        self.rnn_dtype = "mixed_float16" if mixed else "float32"
        self.ids = keras.Input((None,), dtype="int32", name="ids")
        self.tokens = TokenMask(name="tokens")(self.ids)
        self.raw_counts = keras.Input((len(COUNT_NAMES),), name="counts")
        self.names: Counter[str] = Counter()

    def name(self, kind: str) -> str:
        self.names[kind] += 1
        return kind if self.names[kind] == 1 else f"{kind}_{self.names[kind]}"

    def embed(self) -> Tensor:
        """Return (rows, width, size) word vectors after spatial dropout."""
        return self.dropout(self.tables[0](self.ids), self.settings.spatial_dropout)

    def encode(self, cell: str, channel: int = 0) -> Tensor:
        """Return (rows, width, 2 * units) states of a bidirectional "gru" or "lstm"."""
        units, dropout = self.settings.units, self.settings.spatial_dropout
        return RecurrentEncoder(
            self.tables[channel],
            cell,
            units,
            dropout,
            dtype=self.rnn_dtype,
            name=self.name(f"bi{cell}"),
        )(self.ids)

    def recur(self, states: Tensor, cell: str) -> Tensor:
        """Run one more bidirectional RNN."""
        rnn = BiRNN(cell, self.settings.units, dtype=self.rnn_dtype, name=self.name(f"bi{cell}"))
        return rnn(states, self.tokens)

    def counts(self) -> Tensor:
        """Return the text counts, at about the size of a state. The settings need `with_counts`."""
        return ops.log1p(self.raw_counts) / 4

    def zero_padding(self, states: Tensor, tokens: Tensor = None) -> Tensor:
        """Make the padding look to a convolution like the edge of the batch."""
        tokens = self.tokens if tokens is None else tokens
        return ops.cast(states, "float32") * ops.expand_dims(tokens, 2)

    def convolve(self, states: Tensor, width: int, dilation: int = 1) -> Tensor:
        """Return (rows, width, filters). `states` must be 0 on the padding; the result is not."""
        return layers.Conv1D(
            self.settings.filters,
            width,
            padding="same",
            dilation_rate=dilation,
            name=self.name("conv"),
        )(states)

    def pool(self, states: Tensor, *kinds: str, tokens: Tensor = None) -> Tensor:
        """Join "max", "mean", "attention" or "last" poolings, side by side."""
        tokens = self.tokens if tokens is None else tokens
        return self.join([POOLINGS[kind](name=self.name(kind))(states, tokens) for kind in kinds])

    def join(self, features: list[Tensor]) -> Tensor:
        return features[0] if len(features) == 1 else ops.concatenate(features, axis=-1)

    def activate(self, values: Tensor) -> Tensor:
        kind = self.settings.activation
        if kind != "prelu":
            return layers.Activation(kind, name=self.name(kind))(values)
        positions = list(range(1, len(values.shape) - 1))
        return layers.PReLU(shared_axes=positions or None, name=self.name(kind))(values)

    def normalize(self, values: Tensor) -> Tensor:
        """Layer normalisation. A batch holds texts of like length, so its statistics mislead."""
        return layers.LayerNormalization(name=self.name("norm"))(values)

    def dense(self, features: Tensor, size: int) -> Tensor:
        """Dropout, a dense layer and the activation."""
        features = self.dropout(features, self.settings.dropout)
        return self.activate(layers.Dense(size, name=self.name("dense"))(features))

    def dropout(self, values: Tensor, rate: float) -> Tensor:
        return ChannelDropout(rate, name=self.name("dropout"))(values)

    def finish(self, features: Tensor) -> keras.Model:
        """Add dropout and the task's output layer to (rows, size) features."""
        output = layers.Dense(len(self.task.labels), self.task.activation, name=OUTPUT)
        inputs = [self.ids, self.raw_counts] if self.settings.with_counts else self.ids
        return keras.Model(inputs, output(self.dropout(features, self.settings.dropout)))
