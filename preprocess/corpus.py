"""Many tokenized texts in flat arrays, and the windows in which long ones are read."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

import numpy as np

from preprocess.tokens import tokenize_words


@dataclass(frozen=True)
class Corpus:
    """Row i is the tokens `ids[starts[i]:ends[i]]`, each an index into `words`."""

    words: list[str]
    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    text_counts: np.ndarray | None = None  # of each row's raw text, for the models that ask

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        clean: Callable[[str], str],
        tokenize: Callable[[str], list[str]] = tokenize_words,
    ) -> Self:
        index: dict[str, int] = defaultdict(count().__next__)
        ids, bounds = array("i"), [0]
        for text in texts:
            ids.extend(map(index.__getitem__, tokenize(clean(text))))
            bounds.append(len(ids))
        edges = np.array(bounds)
        return cls(list(index), np.frombuffer(ids, np.int32), edges[:-1], edges[1:])

    @classmethod
    def of_lengths(cls, ids: np.ndarray, lengths: np.ndarray) -> Self:
        """Cut ids that stand for no words of ours into rows."""
        ends = np.cumsum(lengths)
        return cls([], ids, ends - lengths, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        counts = None if self.text_counts is None else self.text_counts[rows]
        return replace(self, starts=self.starts[rows], ends=self.ends[rows], text_counts=counts)

    def __iter__(self) -> Iterator[list[str]]:
        for start, end in zip(self.starts, self.ends, strict=True):
            yield [self.words[token] for token in self.ids[start:end].tolist()]

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    def tokens(self) -> np.ndarray:
        """Return the ids of all rows, end to end."""
        return self.ids[np.repeat(self.starts, self.lengths) + ranks(self.lengths)]

    def words_by_frequency(self) -> list[str]:
        """List the words in use. Ties are alphabetical, or rare words would spell out a text."""
        counts = np.bincount(self.tokens(), minlength=len(self.words)).tolist()
        ranked = sorted((-n, word) for n, word in zip(counts, self.words, strict=True) if n)
        return [word for _, word in ranked]

    def windows(self, length: int) -> tuple[Self, np.ndarray]:
        """Cut rows into as few equal windows as fit `length`, and count each row's.

        Neighbours overlap by a tenth of `length`, so that no short phrase is only ever seen split.
        """
        overlap = length // 10
        counts = np.maximum(1, -((overlap - self.lengths) // (length - overlap)))
        owners = np.repeat(np.arange(len(self)), counts)
        first, span, place = self.starts[owners], self.lengths[owners] - overlap, ranks(counts)
        starts = first + span * place // counts[owners]
        ends = first + span * (place + 1) // counts[owners] + overlap
        return replace(self[owners], starts=starts, ends=ends), counts


def ranks(counts: np.ndarray) -> np.ndarray:
    """Count from zero within each group: [2, 3] -> [0, 1, 0, 1, 2]."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
