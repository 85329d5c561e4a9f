"""What a run keeps about its rows, so that ensembles and reports need no data file.

That is ids, labels, scores, text counts and mentions of identity, but no text.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import xxhash

from preprocess.counts import text_counts
from preprocess.dataset import Rows
from preprocess.identity import mentions, read_terms

ARRAYS = ("scores", "targets", "counts", "folds", "mentions")


@dataclass(frozen=True)
class Part:
    """The training or the test rows. What is not known about them is None."""

    ids: list[str]
    scores: np.ndarray | None  # (rows, labels); out-of-fold for the training rows
    targets: np.ndarray | None = None
    counts: np.ndarray | None = None
    folds: np.ndarray | None = None
    mentions: np.ndarray | None = None  # a record for each row, with a flag for each identity term

    @classmethod
    def of(cls, rows: Rows, scores: np.ndarray | None, folds: np.ndarray | None = None) -> Self:
        return cls(rows.ids, scores, rows.targets, text_counts(rows.texts), folds)

    def with_mentions(self, texts: Sequence[str]) -> Self:
        found = mentions(texts, read_terms())
        records = np.rec.fromarrays(list(found.values()), [(term, bool) for term in found])
        return replace(self, mentions=records)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: array for name in ARRAYS if (array := getattr(self, name)) is not None}

    def in_order(self, ids: list[str]) -> Self:
        places = {value: place for place, value in enumerate(self.ids)}
        rows = np.array([places[value] for value in ids], int)
        taken: dict = {name: array[rows] for name, array in self.arrays().items()}
        return replace(self, ids=ids, **taken)

    def with_labels(self, columns: list[int]) -> Self:
        arrays = self.arrays()
        taken: dict = {n: arrays[n][:, columns] for n in ("scores", "targets") if n in arrays}
        return replace(self, **taken)

    def signature(self, labels: Sequence[str]) -> str:
        """Hash the rows and their labels, whatever the order of either."""
        ordered = self.in_order(sorted(self.ids)).with_labels(np.argsort(labels).tolist())
        running = xxhash.xxh3_64(json.dumps([ordered.ids, sorted(labels)]).encode())
        for array in (ordered.targets, ordered.counts):
            running.update(b"" if array is None else np.ascontiguousarray(array).tobytes())
        return running.hexdigest()


@dataclass(frozen=True)
class Scored:
    train: Part | None
    test: Part | None
    submission_ids: list[str] | None = None  # a sample submission's order

    def to_arrays(self) -> dict[str, np.ndarray]:
        parts = {name: part for name in ("train", "test") if (part := getattr(self, name))}
        ids = {name: part.ids for name, part in parts.items()} | {"submission": self.submission_ids}
        arrays = {"ids": np.frombuffer(json.dumps(ids).encode(), np.uint8)}
        for name, part in parts.items():
            arrays |= {f"{name}_{kind}": array for kind, array in part.arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        ids = json.loads(arrays["ids"].tobytes())

        def part(name: str) -> Part | None:
            stored = (arrays.get(f"{name}_{kind}") for kind in ARRAYS)
            return Part(ids[name], *stored) if name in ids else None

        return cls(part("train"), part("test"), ids["submission"])
