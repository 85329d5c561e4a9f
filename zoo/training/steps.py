"""A model's training and scoring step, compiled as few times as its backend allows.

A step takes matrices with a row per text: the token ids, any text counts, and then any targets.
"""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np

Step = Callable[..., Any]


def few_shapes(ids: np.ndarray, *others: np.ndarray, fill: float = 0) -> list[np.ndarray]:
    """JAX compiles once per shape, so there rows and widths are rounded up to powers of two.

    The added rows of the last matrix hold `fill`.
    """
    if keras.backend.backend() != "jax":
        return [ids, *others]
    rows, columns = (max(16, 1 << (size - 1).bit_length()) - size for size in ids.shape)
    matrices = [np.pad(ids, ((0, 0), (0, columns))), *others]
    fills = [*[0] * len(others), fill]
    return [
        np.pad(matrix, ((0, rows), (0, 0)), constant_values=value)
        for matrix, value in zip(matrices, fills, strict=True)
    ]


def as_input(matrices: Sequence[Any]) -> Any:
    return matrices[0] if len(matrices) == 1 else list(matrices)


def any_shape(step: Step, model: keras.Model, *more: str) -> Any:
    """Trace a TensorFlow step once, for batches of every size."""
    import tensorflow as tf

    signature = [tf.TensorSpec(given.shape, given.dtype) for given in model.inputs]
    signature += [tf.TensorSpec((None, None), dtype) for dtype in more]
    return tf.function(step, input_signature=signature, autograph=False)


def training_step(model: keras.Model) -> Step:
    """The step returns the loss. On TensorFlow, only reading that waits for the device."""
    if keras.backend.backend() == "tensorflow":

        def step(*matrices: Any) -> Any:
            model.reset_metrics()
            return model.train_step((as_input(matrices[:-1]), matrices[-1]))["loss"]

        return any_shape(step, model, "float32")

    def on_batch(*matrices: np.ndarray) -> float:
        *inputs, targets = few_shapes(*matrices, fill=np.nan)
        return model.train_on_batch(as_input(inputs), targets)

    return on_batch


def scoring_step(*models: keras.Model) -> Step:
    """The step returns the scores of several models of the same inputs side by side."""
    if keras.backend.backend() == "tensorflow":

        def scores(*inputs: Any) -> Any:
            each = [model(as_input(inputs), training=False) for model in models]
            return keras.ops.concatenate(each, axis=1)

        # Traced now, or TensorFlow would take an ensemble's members for one function retraced.
        return any_shape(scores, models[0]).get_concrete_function()

    def step(inputs: Any) -> np.ndarray:
        return np.hstack([model.predict_on_batch(inputs) for model in models])

    if keras.backend.backend() == "torch":
        import torch

        step = torch.no_grad()(step)
    return lambda *inputs: step(as_input(few_shapes(*inputs)))[: len(inputs[0])]
