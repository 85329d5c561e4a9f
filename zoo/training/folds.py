"""Stratified folds that keep duplicates and groups together, and depend on nothing but the data."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import xxhash
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from preprocess.dataset import Rows, is_placeholder
from preprocess.duplicates import fingerprint
from preprocess.errors import InputError
from preprocess.translations import Translations

Keys = Sequence[Hashable | None]  # None matches nothing

NO_FOLD = -1
LOPSIDED = 2.0  # a fold this many times larger or smaller than an even share is refused


@dataclass(frozen=True)
class Folds:
    count: int
    assigned: np.ndarray  # each training row's fold
    twins: np.ndarray  # (2, extra rows): the fold that validates the same text, and the same group

    def validated(self, fold: int) -> np.ndarray:
        """Mark the training rows that a fold is scored on. A lone fold has none."""
        return (self.assigned == fold) & (self.count > 1)

    def trained(self, fold: int) -> np.ndarray:
        """Mark what a fold may learn from, among the training rows and then the extra ones."""
        return np.concatenate([~self.validated(fold), (self.twins != fold).all(axis=0)])

    def with_translations(self, train: Rows, translations: Translations) -> Self:
        """Add them as extra rows, each kept from its comment's fold and from that of its text."""
        twins = np.full((2, len(translations)), NO_FOLD)
        if self.count > 1:
            keys = text_keys(translations.main_texts)
            twins[0] = folds_of(keys, text_keys(train.main_texts), self.assigned)
            twins[1] = self.assigned[translations.sources]
        return replace(self, twins=np.hstack([self.twins, twins]))


def make_folds(train: Rows, extra: Rows | None, strata: np.ndarray, count: int, seed: int) -> Folds:
    rows, extra_texts = len(train.texts), extra.main_texts if extra else []
    twins = np.full((2, len(extra_texts)), NO_FOLD)
    if count == 1:
        return Folds(1, np.zeros(rows, int), twins)
    texts, groups = text_keys(train.main_texts), train.groups or [None] * rows
    cluster_of = clusters_of(texts, groups)
    contents = np.zeros((cluster_of.max() + 1, strata.shape[1] + 1))
    np.add.at(contents, cluster_of, np.column_stack([strata, np.ones(rows)]))
    # Shuffling by a hash of the text, not by position, gives a re-sorted file the same folds.
    names = (f"{seed} {key or train.ids[row]!a}".encode() for row, key in enumerate(texts))
    luck = np.zeros(len(contents), np.uint64)
    np.maximum.at(luck, cluster_of, np.fromiter(map(xxhash.xxh3_64_intdigest, names), np.uint64))
    assigned = deal(contents, np.argsort(luck, kind="stable"), count)[cluster_of]
    refuse_lopsided(assigned, contents[:, -1], count, grouped=train.groups is not None)
    if extra:
        twins[0] = folds_of(text_keys(extra_texts), texts, assigned)
        twins[1] = folds_of(extra.groups or [None] * len(extra_texts), groups, assigned)
    return Folds(count, assigned, twins)


def folds_of(wanted: Keys, keys: Keys, assigned: np.ndarray) -> list[int]:
    known = dict(zip(keys, assigned.tolist(), strict=True)) | {None: NO_FOLD}
    return [known.get(key, NO_FOLD) for key in wanted]


def refuse_lopsided(assigned: np.ndarray, clusters: np.ndarray, count: int, grouped: bool) -> None:
    sizes, even = np.bincount(assigned, minlength=count), len(assigned) / count
    if even / LOPSIDED <= sizes.min() and sizes.max() <= even * LOPSIDED:
        return
    kept = "groups and duplicate texts" if grouped else "duplicate texts"
    fix = "choose another --group-column or --no-groups" if grouped else "add distinct texts"
    raise InputError(
        f"the {count} folds would be lopsided, with {sizes.min():,} to {sizes.max():,} rows: "
        f"{kept} stay in one fold, which leaves {len(clusters):,} sets, the largest of "
        f"{int(clusters.max()):,} rows; use fewer --folds, or {fix}"
    )


def clusters_of(*keyings: Keys) -> np.ndarray:
    """Number the clusters of rows that share a key in any keying, directly or through others."""
    rows = np.arange(len(keyings[0]))
    leaders = []
    for keys in keyings:
        first: dict[Hashable, int] = {}
        leaders += [i if key is None else first.setdefault(key, i) for i, key in enumerate(keys)]
    links = (np.ones(len(leaders), bool), (np.tile(rows, len(keyings)), leaders))
    return connected_components(coo_array(links, shape=(len(rows), len(rows))), directed=False)[1]


def deal(contents: np.ndarray, order: np.ndarray, count: int) -> np.ndarray:
    """Give each cluster a fold, so that every column of (clusters, strata) counts spreads evenly.

    Clusters with the most of something scarce go first, each to the fold that has least of what it
    holds. Equal clusters are dealt in `order`, in whole rounds while those last.
    """
    shares = contents / contents.sum(axis=0).clip(1)
    kinds, kind_of = np.unique(shares[order], axis=0, return_inverse=True)
    members = np.split(order[np.argsort(kind_of, kind="stable")], np.cumsum(np.bincount(kind_of)))
    filled = np.zeros((count, shares.shape[1]))
    folds = np.empty(len(shares), int)
    for kind in np.argsort(-kinds.max(axis=1), kind="stable"):
        share, waiting = kinds[kind], members[kind]
        while len(waiting):
            load = filled @ share
            # Level the folds one cluster at a time; once they are level, deal whole rounds.
            if len(waiting) >= count and np.ptp(load) <= share @ share:
                rounds = len(waiting) // count
                chosen = np.tile(np.arange(count), rounds)
                filled += rounds * share
            else:
                chosen = load.argmin(keepdims=True)
                filled[chosen] += share
            folds[waiting[: len(chosen)]], waiting = chosen, waiting[len(chosen) :]
    return folds


def text_keys(texts: Sequence[str]) -> list[int | None]:
    """Hash each text's fingerprint. A placeholder such as "[deleted]" is nobody's duplicate."""
    return [
        None
        if is_placeholder(text)
        else xxhash.xxh3_64_intdigest(fingerprint(text).encode(errors="surrogatepass"))
        for text in texts
    ]
