"""The NumPy side of the fused layer: packing, buffers, and a direction per core."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  Numba calls SciPy's BLAS, so load it before listing the pools.
from threadpoolctl import ThreadpoolController

from zoo.device import usable_cores
from zoo.layers.fused.cells import run_backward, run_forward
from zoo.layers.fused.inputs import pack, project_missing, same

T = TypeVar("T")

# Vocabularies list frequent words first, so these few rows serve nearly every token.
CACHED_WORDS = 16_384

_blas = ThreadpoolController().select(user_api="blas")
_second_core = ThreadPoolExecutor(max_workers=1)
_lock = threading.RLock()  # the BLAS thread count is global, and the buffers are reused


class Batch(NamedTuple):
    distinct: np.ndarray  # (words,) the vocabulary ids that occur
    vectors: np.ndarray  # (words, size) their vectors, after dropout
    word_of: np.ndarray  # (rows, width) each token's place in `distinct`
    lengths: np.ndarray  # (rows,)


class Packing(NamedTuple):
    """Real tokens in the order in which one direction reads them; see `run_forward`."""

    words: np.ndarray
    places: np.ndarray
    steps: np.ndarray


def aligned_empty(*shape: int) -> np.ndarray:
    """TensorFlow adopts an array without copying it only if it starts on a 64-byte boundary."""
    size = int(np.prod(shape))
    block = np.empty(size + 16, np.float32)
    skip = -block.ctypes.data % 64 // 4
    return block[skip : skip + size].reshape(shape)


class Direction:
    """One direction's buffers. Fresh ones would cost more in page faults than the gates do."""

    def __init__(self, backwards: bool) -> None:
        self.backwards = backwards
        self.buffers: dict[str, np.ndarray] = {}
        self.cached_for: tuple[np.ndarray, ...] = ()
        self.prints = np.zeros(CACHED_WORDS, np.uint64)

    def buffer(self, name: str, rows: int, columns: int) -> np.ndarray:
        if len(self.buffers.get(name, ())) < rows:
            self.buffers[name] = aligned_empty(rows + rows // 4, columns)
            if name == "cached":
                # Touched now, or a server's first thousand comments would each wait for pages.
                self.buffers[name][:rows] = self.prints[:] = 0
        return self.buffers[name][:rows]

    def record(self, rows: int, recurrent: np.ndarray) -> tuple[np.ndarray, ...]:
        units, gates = recurrent.shape
        widths = {"gates": gates, "previous": units, "kept": units}
        return tuple(self.buffer(name, rows, width) for name, width in widths.items())

    def project(self, vectors: np.ndarray, kernel: np.ndarray, bias: np.ndarray) -> np.ndarray:
        projected = self.buffer("projected", len(vectors), kernel.shape[1])
        np.matmul(vectors, kernel, out=projected)
        projected += bias
        return projected

    def project_cached(
        self, batch: Batch, kernel: np.ndarray, bias: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a table of projections and each distinct word's row in it.

        Hits are checked against the weights and a hash of each vector, so none is stale.
        """
        rare = batch.distinct >= CACHED_WORDS
        slots = np.where(rare, CACHED_WORDS + np.cumsum(rare) - 1, batch.distinct)
        table = self.buffer("cached", CACHED_WORDS + int(rare.sum()), kernel.shape[1])
        weights = (kernel.ravel(), bias)
        if not (self.cached_for and all(map(same, self.cached_for, weights))):
            self.prints[:] = 0
            self.cached_for = tuple(map(np.copy, weights))
        project_missing(batch.vectors, slots, kernel, bias, table, self.prints)
        return table, slots

    @np.errstate(all="ignore")  # the trainer reports a diverged fit in its own words
    def forward(
        self, batch: Batch, weights: Sequence[np.ndarray], output: np.ndarray, training: bool
    ) -> None:
        kernel, recurrent, bias = weights
        bias = np.atleast_2d(bias)  # a GRU has a second row, for the recurrent product
        words, places, steps = pack(batch.word_of, batch.lengths, self.backwards)
        if training:
            self.packing = Packing(words, places, steps)
            projected = self.project(batch.vectors, kernel, bias[0])
        else:
            projected, slots = self.project_cached(batch, kernel, bias[0])
            words = slots[words]
        record = self.record(len(words) if training else len(batch.lengths), recurrent)
        column = len(recurrent) * self.backwards
        run_forward(projected, recurrent, bias[-1], words, places, steps, *record, output, column)

    @np.errstate(all="ignore")
    def backward(
        self, batch: Batch, weights: Sequence[np.ndarray], d_output: np.ndarray, to_vectors: bool
    ) -> tuple[np.ndarray, ...]:
        """Return the gradients of the vectors (or zero), the kernel, the recurrent one and bias."""
        kernel, recurrent, bias = weights
        gates, previous, kept = self.record(len(self.packing.words), recurrent)
        d_projected = self.buffer("projected", len(batch.vectors), kernel.shape[1])
        d_projected[:] = 0
        d_bias = np.zeros_like(np.atleast_2d(bias))
        column = len(recurrent) * self.backwards
        record = (gates, previous, kept)
        run_backward(
            d_projected, recurrent.T.copy(), d_bias[-1], *self.packing, *record, d_output, column
        )
        d_bias[0] = d_projected.sum(axis=0)
        d_vectors = d_projected @ kernel.T if to_vectors else np.zeros((), np.float32)
        d_kernel, d_recurrent = batch.vectors.T @ d_projected, previous.T @ gates
        return d_vectors, d_kernel, d_recurrent, d_bias.reshape(bias.shape)


class FusedBiRNN:
    """Both directions. `weights` is the kernel, recurrent kernel and bias of each in turn."""

    def __init__(self) -> None:
        self.directions = (Direction(backwards=False), Direction(backwards=True))
        self.ticket = 0  # names the forward pass whose record the buffers hold

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return FusedBiRNN, ()

    def on_both(
        self, weights: Sequence[np.ndarray], work: Callable[[Direction, Sequence[np.ndarray]], T]
    ) -> tuple[T, T]:
        ahead, behind = self.directions
        # One BLAS thread each: the products are too small to share, and the sums stay the same
        # whatever the number of cores.
        with _blas.limit(limits=1):
            if usable_cores() == 1:
                return work(ahead, weights[:3]), work(behind, weights[3:])
            pending = _second_core.submit(work, behind, weights[3:])
            return work(ahead, weights[:3]), pending.result()

    def forward(
        self, batch: Batch, weights: Sequence[np.ndarray], training: bool
    ) -> tuple[np.ndarray, int]:
        """Return the states, (rows, width, 2 * units) and zero on padding, and a ticket."""
        rows, width = batch.word_of.shape
        output = aligned_empty(rows, width, 2 * len(weights[1]))
        output[np.arange(width) >= batch.lengths[:, None]] = 0
        flat = output.reshape(rows * width, output.shape[2])
        with _lock:
            self.ticket += 1
            if rows:
                self.on_both(weights, lambda side, own: side.forward(batch, own, flat, training))
            return output, self.ticket if training else -1

    def backward(
        self,
        batch: Batch,
        weights: Sequence[np.ndarray],
        ticket: int,
        d_output: np.ndarray,
        to_vectors: bool,
    ) -> list[np.ndarray]:
        """Return the gradient of the vectors (or zero), then those of the weights."""
        flat = d_output.reshape(-1, d_output.shape[2])
        with _lock:
            if ticket != self.ticket:  # not recorded, or the layer has run again since
                self.forward(batch, weights, training=True)
            self.ticket += 1  # the backward pass uses the record up
            ahead, behind = self.on_both(
                weights, lambda side, own: side.backward(batch, own, flat, to_vectors)
            )
        return [ahead[0] + behind[0], *ahead[1:], *behind[1:]]
