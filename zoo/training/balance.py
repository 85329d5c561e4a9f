"""Harmless rows that keep an identity term from standing for abuse.

Where most rows that say "gay" are abusive, a model learns the word and not the abuse. So harmless
rows lend the passages in which they mention some identity, with that term put in its place.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from preprocess.identity import mentions, read_terms

LEAST_ABUSIVE = 2  # rows with a term, below which its rate is luck
MOST_ADDED = 0.25  # as a share of the rows; only a file that is all about identities gets there


class Balancer:
    def __init__(self, texts: Sequence[str], harmless: np.ndarray, strength: float) -> None:
        singular = read_terms()
        self.terms = [*singular, *(f"{term}s" for term in singular), "men", "women"]
        self.texts, self.harmless, self.strength = texts, harmless, strength
        self.found = np.array(list(mentions(texts, self.terms).values()))
        self.slots = [
            (row, *match.span())
            for term, found in zip(self.terms, self.found, strict=True)
            for row in np.flatnonzero(found & harmless)
            if (match := re.search(rf"\b{term}\b", texts[row], re.IGNORECASE))
        ]

    def passages(self, usable: np.ndarray, seed: int) -> Iterator[tuple[int, str]]:
        """Yield (source row, new text), knowing nothing of the rows that are not `usable`."""
        abusive, harmless = usable & ~self.harmless, usable & self.harmless
        slots = [slot for slot in self.slots if usable[slot[0]]]
        if not slots or not abusive.any():
            return
        uses = self.found[:, abusive].sum(axis=1)
        fair = uses * self.strength * harmless.sum() / abusive.sum()
        lacking = (fair - self.found[:, harmless].sum(axis=1)).clip(0) * (uses >= LEAST_ABUSIVE)
        lacking *= min(1, MOST_ADDED * usable.sum() / max(1, lacking.sum()))
        random = np.random.default_rng(seed)
        for term, found, count in zip(self.terms, self.found, lacking.astype(int), strict=True):
            # Abuse is short, so longer passages would only teach that short mentions are abusive.
            lengths = [len(self.texts[row].split()) for row in np.flatnonzero(found & abusive)]
            for _ in range(count):
                row, start, end = slots[random.integers(len(slots))]
                length, text = lengths[random.integers(len(lengths))], self.texts[row]
                ahead = random.integers(length)
                before = text[:start].split()[-ahead:] if ahead else []
                after = text[end:].split()[: length - 1 - len(before)]
                yield row, " ".join([*before, term, *after])
