"""A pretrained transformer encoder, fine-tuned through KerasHub."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from zoo.extras import require_extra
from zoo.learners.base import Sources
from zoo.learners.neural import NeuralLearner
from zoo.registry import register
from zoo.settings import NeuralSettings, setting

if TYPE_CHECKING:
    from keras import Model

    from preprocess.corpus import Corpus
    from zoo.learners.blueprint import Blueprint
    from zoo.learners.network import Network
    from zoo.tasks import Task


@dataclass(frozen=True)
class TransformerSettings(NeuralSettings):
    with_vectors = False
    usual_epochs = 2

    encoder: str = setting(
        "sentence-transformers/all-MiniLM-L6-v2", "a KerasHub preset, a hub name or a folder"
    )
    max_length: int = 128
    optimizer: str = "adamw"
    learning_rate: float = 1e-4
    schedule: str = "linear"

    def tokenizer(self) -> Callable[[str], list[str]]:
        return str.split  # the encoder's own tokenizer does the rest

    def for_rows(self, rows: int) -> Self:
        small = replace(self, batch_size=self.batch_size or (32 if rows > 2000 else 16))
        return NeuralSettings.for_rows(small, rows)


@register("transformer", TransformerSettings)
class Transformer(NeuralLearner):
    """A pretrained BERT, DistilBERT, ALBERT, RoBERTa or ELECTRA, fine-tuned; mean pooling"""

    def __init__(self, settings: TransformerSettings, task: "Task") -> None:
        require_extra("keras_hub", "transformer")
        super().__init__(settings, task, self.architecture)

    def architecture(self, net: "Blueprint") -> "Model":
        states = self.encoder.states(net, self.settings.trainable)
        return net.finish(net.pool(states, "mean"))

    def make_network(self) -> "Network":
        from zoo.learners.network import Network

        return Network(self.architecture, self.settings, self.task, [])

    def prepare(self, sources: Sources) -> None:
        from zoo.learners.encoder import Encoder

        self.encoder = Encoder.fetch(self.settings.encoder, self.settings.max_length)

    def encode(self, corpus: "Corpus") -> "Corpus":
        return self.encoder.framed(self.encoder.pieces(corpus))

    def windows(self, corpus: "Corpus") -> tuple["Corpus", np.ndarray]:
        # Windows are counted in the encoder's pieces, and leave room for its two marks.
        length = max(2, self.settings.max_length - 2)
        windows, counts = self.encoder.pieces(corpus).windows(length)
        return self.encoder.framed(windows), counts

    def save(self, folder: Path) -> None:
        self.encoder.save(folder)

    def load(self, folder: Path) -> None:
        from zoo.learners.encoder import Encoder

        self.encoder = Encoder.load(folder)
