"""Harmless rows that keep an identity term from standing for abuse.

Where most rows that say "gay" are abusive, a model learns the word and not the abuse. So harmless
rows lend the passages in which they mention some identity, with that term put in its place.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from preprocess.identity import mentions, read_terms

LEAST_ABUSIVE = 2  # rows with a term, below which its rate is luck
EVERY_TERM = 0.003  # passages for each term at full strength, as a share of the rows
MOST_ADDED, REUSES = 0.25, 2  # the most passages: as a share of the rows, and for each mention
LENGTHS = 500  # abusive rows whose lengths are sampled


class Balancer:
    def __init__(self, texts: Sequence[str], harmless: np.ndarray, strength: float) -> None:
        singular = read_terms()
        self.terms = [*singular, *(f"{term}s" for term in singular), "men", "women"]
        self.listed = len(singular)
        self.texts, self.harmless, self.strength = texts, harmless, strength
        self.found = np.array(list(mentions(texts, self.terms).values()))
        self.slots = [
            (row, *match.span())
            for term, found in zip(self.terms, self.found, strict=True)
            for row in np.flatnonzero(found & harmless).tolist()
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
        wanted = (fair - self.found[:, harmless].sum(axis=1)).clip(0) * (uses >= LEAST_ABUSIVE)
        # A rare term has no rows to correct what its pretrained vector suggests, so all get some.
        wanted[: self.listed] += self.strength * EVERY_TERM * usable.sum()
        wanted *= min(
            1, MOST_ADDED * usable.sum() / wanted.sum(), REUSES * len(slots) / wanted.sum()
        )
        random = np.random.default_rng(seed)
        # Abuse is short, so long passages would only teach that short mentions are abusive.
        lengths = [
            len(self.texts[row].split()) for row in random.choice(abusive.nonzero()[0], LENGTHS)
        ]
        for term in np.repeat(self.terms, wanted.astype(int)).tolist():
            row, start, end = slots[random.integers(len(slots))]
            others, text = random.integers(1 + lengths[random.integers(LENGTHS)]), self.texts[row]
            ahead = random.integers(1 + others)
            before = text[:start].split()[-ahead:] if ahead else []
            yield row, " ".join([*before, term, *text[end:].split()[: others - len(before)]])
