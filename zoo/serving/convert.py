"""Turn the folds' Keras models into one ONNX graph.

tf2onnx converts the layers, so any factory's model exports. It would unroll an RNN into `Loop`
nodes, copy a word table several times over, and get 1-D convolutions of open width wrong. So those
are traced as stand-ins, which are then replaced by ONNX's own GRU, LSTM, Gather and Conv.
"""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from onnx.helper import make_node

from zoo.layers.recurrent import BiRNN
from zoo.layers.words import Tensor, WordVectors, row_lengths
from zoo.training.steps import as_input

OPSET = 18
ONE_FILE_BYTES = 1_900_000_000  # Protocol Buffers stop at 2 GiB
# ONNX's gates, by their places in Keras's kernels.
GATES = {"gru": [0, 1, 2], "lstm": [0, 3, 1, 2]}

Replacement = Callable[[list[str], str], list[onnx.NodeProto]]


class Converter:
    def __init__(self) -> None:
        self.replacements: dict[bytes, Replacement] = {}
        self.constants: dict[str, np.ndarray] = {}

    def constant(self, values: np.ndarray) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants[name] = values
        return name

    def stand_in(self, inputs: list[Tensor], size: int, replacement: Replacement) -> Tensor:
        output = tf.numpy_function(lambda *_: None, inputs, tf.float32)  # traced, and never run
        self.replacements[output.op.get_attr("token")] = replacement
        return tf.ensure_shape(output, (None, None, size))

    def look_up(self, table: str, size: int, ids: Tensor) -> Tensor:
        return self.stand_in([ids], size, lambda x, y: [make_node("Gather", [table, *x], [y])])

    def recur(self, layer: BiRNN, weights: list[str], inputs: Tensor, tokens: Tensor) -> Tensor:
        def nodes(given: list[str], y: str) -> list[onnx.NodeProto]:
            options: Any = {"linear_before_reset": 1} if layer.cell == "gru" else {}
            options |= {"hidden_size": layer.units, "direction": "bidirectional"}
            return [
                make_node("Transpose", given[:1], [f"{y}_in"], perm=(1, 0, 2)),
                make_node(
                    layer.cell.upper(), [f"{y}_in", *weights, given[1]], [f"{y}_out"], **options
                ),
                make_node("Transpose", [f"{y}_out"], [f"{y}_rows"], perm=(2, 0, 1, 3)),
                make_node("Reshape", [f"{y}_rows", self.constant(np.array([0, 0, -1]))], [y]),
            ]

        return self.stand_in([inputs, row_lengths(tokens)], 2 * layer.units, nodes)

    def convolve(self, layer: keras.layers.Conv1D, weights: list[str], inputs: Tensor) -> Tensor:
        reach = layer.dilation_rate[0] * (layer.kernel_size[0] - 1)
        pads = {"same": (reach // 2, reach - reach // 2), "causal": (reach, 0), "valid": (0, 0)}
        options: Any = {"dilations": layer.dilation_rate, "pads": pads[layer.padding]}

        def nodes(given: list[str], y: str) -> list[onnx.NodeProto]:
            return [
                make_node("Transpose", given, [f"{y}_in"], perm=(0, 2, 1)),
                make_node(
                    "Conv", [f"{y}_in", *weights], [f"{y}_out"], group=layer.groups, **options
                ),
                make_node("Transpose", [f"{y}_out"], [y], perm=(0, 2, 1)),
            ]

        return layer.activation(self.stand_in([inputs], layer.filters, nodes))

    def rewritten(self, node: onnx.NodeProto) -> list[onnx.NodeProto]:
        """Replace a stand-in, or an operation that ONNX has only in other terms."""
        given, y = list(node.input), node.output[0]
        if node.op_type in ("Log1p", "Erfc"):
            one, step = self.constant(np.ones((), np.float32)), f"{y}_step"
            if node.op_type == "Log1p":
                return [make_node("Add", [one, *given], [step]), make_node("Log", [step], [y])]
            return [make_node("Erf", given, [step]), make_node("Sub", [one, step], [y])]
        token = next((field.s for field in node.attribute if field.name == "token"), b"")
        return self.replacements[token](given, y) if token in self.replacements else [node]

    def prepare(self, layer: keras.Layer) -> None:
        if isinstance(layer, WordVectors):
            layer.call = partial(self.look_up, self.constant(layer.table.numpy()), layer.size)  # type: ignore[method-assign]
        elif type(layer) is keras.layers.Conv1D and layer.strides == (1,):
            weights = [self.constant(variable.numpy().T) for variable in layer.weights]
            layer.call = partial(self.convolve, layer, weights)
        elif isinstance(layer, BiRNN):
            weights = list(map(self.constant, rnn_weights(layer)))
            layer.engine, layer.run_stock = None, partial(self.recur, layer, weights)  # type: ignore[method-assign]

    def convert(self, models: list[keras.Model]) -> onnx.ModelProto:
        for layer in {id(one): one for model in models for one in model._flatten_layers()}.values():
            self.prepare(layer)
        signature = [tf.TensorSpec(one.shape, one.dtype, one.name) for one in models[0].inputs]

        @tf.function(input_signature=signature, autograph=False)
        def scores(*inputs: Tensor) -> dict[str, Tensor]:
            each = [model(as_input(inputs), training=False) for model in models]
            return {"scores": tf.stack(each, axis=1)}

        logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)  # it calls stand-ins unsupported
        proto, _ = tf2onnx.convert.from_function(scores, signature, opset=OPSET)
        nodes = [new for node in proto.graph.node for new in self.rewritten(node)]
        del proto.graph.node[:]
        proto.graph.node.extend(nodes)
        for name, values in self.constants.items():
            proto.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
        return proto


def rnn_weights(layer: BiRNN) -> list[np.ndarray]:
    """Return ONNX's W, R and B for both directions."""
    order = np.add.outer(np.array(GATES[layer.cell]) * layer.units, range(layer.units)).ravel()
    directions = []
    for rnn in (layer.ahead, layer.behind):
        kernel, recurrent, bias = (variable.numpy()[..., order] for variable in rnn.weights)
        biases = bias.ravel() if layer.cell == "gru" else np.concatenate([bias, 0 * bias])
        directions.append((kernel.T, recurrent.T, biases))
    return [np.stack(pair) for pair in zip(*directions, strict=True)]


def write_onnx(models: list[keras.Model], path: Path) -> None:
    """Write a graph from the models' inputs to (rows, models, outputs). It spoils the models."""
    converter = Converter()
    proto = converter.convert(models)
    large = sum(values.nbytes for values in converter.constants.values()) > ONE_FILE_BYTES
    onnx.save(proto, path, save_as_external_data=large, location=f"{path.name}.data")
