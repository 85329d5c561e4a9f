"""The learner of an exported run, which scores with ONNX Runtime and never loads Keras."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from preprocess.corpus import Corpus
from zoo.device import usable_cores
from zoo.extras import import_extra
from zoo.learners.base import Learner, Observer, Sources, Weights
from zoo.learners.scoring import score_in_batches
from zoo.learners.vocabulary import WORDS, Vocabulary

GRAPH, FOLD = "model.onnx", "fold"


class Exported(Learner):
    """One graph scores all the folds. A fold's weights hold only its place in that graph."""

    def load(self, folder: Path) -> None:
        runtime = import_extra("onnxruntime", "export")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        # An ensemble's sessions take turns, and idle ones would spin on the busy one's cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = runtime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        self.inputs = [given.name for given in self.session.get_inputs()]
        self.vocabulary = Vocabulary(json.loads((folder / WORDS).read_text()), [])

    def encode(self, corpus: Corpus) -> Corpus:
        return self.vocabulary.encode(corpus)

    def step(self, *inputs: np.ndarray) -> np.ndarray:
        return self.session.run(None, dict(zip(self.inputs, inputs, strict=True)))[0]

    def predict_folds(self, folds: list[Weights], features: Corpus) -> list[np.ndarray]:
        scores = score_in_batches(self.step, features, self.settings)
        return [scores[:, weights[FOLD]] for weights in folds]

    def predict(self, weights: Weights, features: Corpus) -> np.ndarray:
        return self.predict_folds([weights], features)[0]

    def prepare(self, sources: Sources) -> None:
        raise TypeError("an export only scores")

    def fit(self, features: Any, targets: np.ndarray, seed: int, observer: Observer) -> Weights:
        raise TypeError("an export only scores")

    def save(self, folder: Path) -> None:
        raise TypeError("an export only scores")
