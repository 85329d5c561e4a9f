"""What one direction reads: the order of the tokens, and the words' projections.

These are compiled, since a single short text would spend most of its time in NumPy's calls.
"""

import numpy as np

from zoo.layers.fused.cells import add_to, compiled, copy_to, multiply

KEYS = np.random.default_rng(0).integers(1, 2**32, 4096, np.uint32)


@compiled
def pack(word_of: np.ndarray, lengths: np.ndarray, backwards: bool) -> tuple[np.ndarray, ...]:
    """Return the `words`, `places` and `steps` of the real tokens; see `run_forward`."""
    by_length = np.argsort(-lengths, kind="mergesort")
    words, places = np.empty(lengths.sum(), np.int64), np.empty(lengths.sum(), np.int64)
    steps, token = np.zeros(lengths.max() + 1, np.int64), 0
    for time in range(len(steps) - 1):
        for row in by_length:
            if lengths[row] <= time:
                break
            column = lengths[row] - 1 - time if backwards else time
            words[token], places[token] = word_of[row, column], row * word_of.shape[1] + column
            token += 1
        steps[time + 1] = token
    return words, places, steps


@compiled
def same(ours: np.ndarray, theirs: np.ndarray) -> bool:
    differences = 0
    for j in range(len(ours)):
        differences += ours[j] != theirs[j]
    return differences == 0


@compiled
def fingerprint(vector: np.ndarray) -> np.uint64:
    """Hash a vector's bits into 63. It is odd, so that 0 can mark an empty row."""
    bits, total = vector.view(np.uint32), np.uint64(0)
    for j in range(len(bits)):
        total += np.uint64(bits[j]) * np.uint64(KEYS[j & 4095])
    return total << np.uint64(1) | np.uint64(1)


@compiled
def project_missing(
    vectors: np.ndarray,
    slots: np.ndarray,
    kernel: np.ndarray,
    bias: np.ndarray,
    table: np.ndarray,
    prints: np.ndarray,
) -> None:
    """Make `table[slots]` the vectors' projections. `prints` names each cached row's vector."""
    missing, count = np.empty(len(slots), np.int64), 0
    for word, slot in enumerate(slots):
        if slot >= len(prints) or prints[slot] != fingerprint(vectors[word]):
            missing[count] = word
            count += 1
    wanted = np.empty((count, len(kernel)), np.float32)
    for place in range(count):
        copy_to(wanted[place], vectors[missing[place]])
    projected = np.empty((count, len(bias)), np.float32)
    multiply(wanted, kernel, projected)
    for place in range(count):
        slot = slots[missing[place]]
        add_to(projected[place], bias)
        copy_to(table[slot], projected[place])
        if slot < len(prints):
            prints[slot] = fingerprint(wanted[place])
