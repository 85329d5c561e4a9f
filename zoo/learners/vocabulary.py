"""The words that a neural model knows, and their vectors at a scale fit for training."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, repeat
from pathlib import Path
from typing import Self

import numpy as np

import embeddings
from preprocess.corpus import Corpus
from preprocess.errors import InputError
from zoo.learners.base import Sources
from zoo.settings import NeuralSettings

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2
WORDS = "words.json"
LONGEST_WORD = 40  # characters; a longer token is a hash, or a whole comment without spaces
TRAINED_SIZE = 100
# The root mean square of a vector's components. It is GloVe's, for which the defaults are tuned.
COMPONENT_SCALE = 0.35


class Vocabulary:
    """`words[i]` has id `i + FIRST_WORD`, and that row of each table. Frequent words come first."""

    def __init__(self, words: list[str], tables: list[np.ndarray]) -> None:
        self.words = words
        self.tables = tables  # one for each of the model's channels
        self.ids = dict(zip(words, count(FIRST_WORD)))

    @classmethod
    def build(cls, sources: Sources, settings: NeuralSettings) -> Self:
        build = cls.with_vectors if settings.with_vectors else cls.from_scratch
        vocabulary = build(sources, settings)
        share = (vocabulary.encode(sources.train).tokens() != UNKNOWN).mean()
        widths = " and ".join(str(table.shape[1]) for table in vocabulary.tables)
        unit = "characters" if settings.by_character else "words"
        sources.say(
            f"vocabulary: {len(vocabulary.words):,} {unit} "
            f"x {widths}, covering {share:.2%} of the training tokens"
        )
        return vocabulary

    @classmethod
    def from_scratch(cls, sources: Sources, settings: NeuralSettings) -> Self:
        words = seen_words(sources.train, least=2)[: settings.vocabulary_size]
        size = settings.embedding_size or TRAINED_SIZE
        return cls(words, [random_table(FIRST_WORD + len(words), size, sources.seed)])

    @classmethod
    def with_vectors(cls, sources: Sources, settings: NeuralSettings) -> Self:
        seen = seen_words(sources.train)
        words = list(dict.fromkeys(seen + unseen_words(sources, settings)))
        blocks, found = vectors_for(words, sources, settings)
        if settings.trainable:  # a repeated word with no vector can still learn one
            found[: len(seen_words(sources.train, least=2))] = True
        kept = np.flatnonzero(found)[: settings.vocabulary_size]
        # Scales and axes come from training words alone, so a test file cannot change the model.
        in_training = int((kept < len(seen)).sum())
        if not in_training:
            raise InputError("no word of the training texts has a vector; check --vectors")
        for block in blocks if settings.equal_lengths else ():
            # Some files' commonest words are many times longer than the rest, and drown them.
            block /= np.sqrt(np.einsum("ij,ij->i", block, block)).clip(1e-12)[:, None]
        last = settings.channels - 1  # the last channel joins all the files that are left
        channels = [*([block] for block in blocks[:last]), blocks[last:]]
        tables = [joined(channel, kept, in_training) for channel in channels]
        if settings.embedding_size:
            tables = [narrowed(table, settings.embedding_size, in_training) for table in tables]
        return cls([words[row] for row in kept], tables)

    def encode(self, corpus: Corpus) -> Corpus:
        """Return the corpus with this vocabulary's ids, and without its words."""
        ids = np.fromiter(map(self.ids.get, corpus.words, repeat(UNKNOWN)), np.int32)
        return replace(corpus, words=[], ids=ids[corpus.ids])

    def save(self, folder: Path) -> None:
        (folder / WORDS).write_text(json.dumps(self.words))
        np.savez(folder / "vectors.npz", *self.tables)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "vectors.npz") as tables:
            return cls(json.loads((folder / WORDS).read_text()), list(tables.values()))


def random_table(words: int, size: int, seed: int) -> np.ndarray:
    """Start small: a rare word's vector barely moves, and would otherwise stay as loud noise."""
    return np.random.default_rng(seed).normal(0, 0.05, (words, size)).astype(np.float32)


def seen_words(corpus: Corpus, least: int = 1) -> list[str]:
    """List the words that occur at least so often, the commonest first."""
    enough = int((np.bincount(corpus.tokens()) >= least).sum())
    return [word for word in corpus.words_by_frequency()[:enough] if len(word) <= LONGEST_WORD]


def unseen_words(sources: Sources, settings: NeuralSettings) -> list[str]:
    """List the words of the texts to be scored, then the vector files' commonest."""
    words = sources.later.words_by_frequency()
    cased = any(word != word.lower() for word in sources.train.words)
    for source in sources.vectors:
        common = embeddings.common_words(
            source, settings.common_words, allow_pickle=sources.allow_pickle
        )
        words += common if cased else map(str.lower, common)
    return [word for word in words if len(word) <= LONGEST_WORD]


def vectors_for(
    words: list[str], sources: Sources, settings: NeuralSettings
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return a matrix for each source of vectors, and which words any of them knows."""
    blocks, found = [], np.zeros(len(words), bool)
    for source in sources.vectors:
        loaded = embeddings.load_matrix(
            source, words, chain=embeddings.FULL_CHAIN, allow_pickle=sources.allow_pickle
        )
        blocks.append(loaded.matrix)
        found |= loaded.found
    for channel in range(len(blocks), settings.channels):
        lacking = f" for channel {channel + 1}" if settings.channels > 1 else ""
        sources.say(f"no --vectors{lacking}: training subword vectors on the training texts")
        size, seed = settings.embedding_size or TRAINED_SIZE, sources.seed + channel
        blocks.append(embeddings.subword_matrix(list(sources.train), words, size=size, seed=seed))
        found[:] = True
    return blocks, found


def joined(blocks: Sequence[np.ndarray], kept: np.ndarray, in_training: int) -> np.ndarray:
    """Put the blocks' kept rows side by side, at one scale, below the two reserved zero rows."""
    edges = np.cumsum([0, *(block.shape[1] for block in blocks)])
    matrix = np.zeros((FIRST_WORD + len(kept), edges[-1]), np.float32)
    for block, left, right in zip(blocks, edges, edges[1:], strict=False):
        part = matrix[FIRST_WORD:, left:right]
        part[:] = block[kept]
        squares = np.einsum("ij,ij->i", part[:in_training], part[:in_training]) / part.shape[1]
        if squares.any():
            part *= COMPONENT_SCALE / np.sqrt(np.median(squares[squares > 0]))
    return matrix


def narrowed(matrix: np.ndarray, size: int, in_training: int) -> np.ndarray:
    """Project onto the training words' `size` main axes."""
    if size > matrix.shape[1]:
        raise InputError(f"embedding_size is {size}, but the vectors are {matrix.shape[1]} wide")
    if size == matrix.shape[1]:
        return matrix
    training = matrix[FIRST_WORD : FIRST_WORD + in_training]
    _, axes = np.linalg.eigh(training.T @ training)
    return joined([matrix @ axes[:, -size:]], np.arange(FIRST_WORD, len(matrix)), in_training)
