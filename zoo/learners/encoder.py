"""A pretrained KerasHub encoder and its tokenizer, held as the files of a preset."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from preprocess.corpus import Corpus
from preprocess.errors import InputError
from zoo.device import held_stderr, start_keras
from zoo.learners.vocabulary import FIRST_WORD

if TYPE_CHECKING:
    from zoo.learners.blueprint import Blueprint


def hub() -> Any:
    start_keras()
    with held_stderr():
        import keras_hub

    return keras_hub


class Encoder:
    """Its piece i has our id `i + FIRST_WORD`, since 0 is padding here and not in every encoder."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files  # bytes, so that a fold on another machine needs no disk or hub

    def __reduce__(self) -> tuple[type, tuple[dict[str, bytes]]]:
        return type(self), (self.files,)

    @classmethod
    def fetch(cls, name: str, max_length: int) -> Self:
        models, folder = hub().models, Path(name).expanduser()
        on_hub = "/" in name and "://" not in name
        handle = str(folder) if folder.is_dir() else f"hf://{name}" if on_hub else name
        try:
            backbone = models.Backbone.from_preset(handle)
            tokenizer = models.Tokenizer.from_preset(handle)
            if getattr(tokenizer, "lowercase", False):
                # Uncased WordPiece models were trained without accents, which KerasHub would keep.
                tokenizer = models.Tokenizer.from_preset(handle, strip_accents=True)
        except Exception as error:  # each hub and converter has its own kinds
            reason = str(error).strip().partition("\n")[0].partition(" A preset must")[0]
            raise InputError(
                f"cannot load the encoder {name!r}; give a KerasHub preset, a hub name such as "
                f"distilbert/distilbert-base-uncased, or a folder: {reason}"
            ) from None
        if not hasattr(tokenizer, "mask_token_id") or "token_ids" not in backbone.input:
            raise InputError(f"{name!r} is not a text encoder of BERT's kind; choose another")
        if max_length > (most := backbone.max_sequence_length // 8 * 8):
            raise InputError(f"{name!r} reads at most {most} pieces; lower max_length")
        with tempfile.TemporaryDirectory() as scratch, redirect_stdout(None):
            backbone.save_to_preset(scratch)
            tokenizer.save_to_preset(scratch)
            return cls.load(Path(scratch))

    @classmethod
    def load(cls, folder: Path) -> Self:
        files = (path for path in folder.rglob("*") if path.is_file())
        return cls({path.relative_to(folder).as_posix(): path.read_bytes() for path in files})

    def save(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    @contextmanager
    def preset(self) -> Iterator[str]:
        with tempfile.TemporaryDirectory() as scratch:
            self.save(Path(scratch))
            yield scratch

    @cached_property
    def tokenizer(self) -> Any:
        with self.preset() as folder:
            return hub().models.Tokenizer.from_preset(folder)

    def pieces(self, corpus: Corpus) -> Corpus:
        """Split each distinct word once. No encoder's pieces cross a space."""
        words = [f" {word}".encode(errors="replace").decode() for word in corpus.words]
        split = self.tokenizer(words) if words else []
        split = split.to_list() if hasattr(split, "to_list") else split
        sizes = np.fromiter(map(len, split), int)
        by_word = Corpus.of_lengths(np.fromiter(chain(*split), np.int32) + FIRST_WORD, sizes)
        tokens = corpus.tokens()
        reached = np.concatenate([[0], np.cumsum(sizes[tokens])])[np.cumsum(corpus.lengths)]
        return Corpus.of_lengths(by_word[tokens].tokens(), np.diff(reached, prepend=0))

    def framed(self, corpus: Corpus) -> Corpus:
        """Put each row between the marks of a text's start and end."""
        ends = np.cumsum(corpus.lengths)
        places = np.column_stack([ends - corpus.lengths, ends]).ravel()
        marks = np.array([self.tokenizer.start_token_id, self.tokenizer.end_token_id]) + FIRST_WORD
        ids = np.insert(corpus.tokens(), places, np.tile(marks, len(corpus)))
        return Corpus.of_lengths(ids, corpus.lengths + 2)

    def states(self, net: "Blueprint", trainable_pieces: bool) -> Any:
        """Return the (rows, width, size) states of a fresh copy of the pretrained encoder."""
        from keras import ops

        from zoo.learners.blueprint import PRETRAINED

        with self.preset() as folder:
            backbone = hub().models.Backbone.from_preset(folder, dtype=net.rnn_dtype)
        backbone.name = PRETRAINED
        backbone.token_embedding.trainable = trainable_pieces
        if hasattr(backbone, "pooled_dense"):  # unused, so it would have no gradient
            backbone.pooled_dense.trainable = False
        # Padding is masked, so its id does not matter. A blanked token becomes the encoder's mask.
        ids = ops.where(net.ids < FIRST_WORD, self.tokenizer.mask_token_id, net.ids - FIRST_WORD)
        mask = ops.cast(net.tokens, "int32")
        inputs = {"token_ids": ids, "padding_mask": mask, "segment_ids": mask * 0}
        states = backbone({name: inputs[name] for name in backbone.input})
        return ops.cast(
            states["sequence_output"] if isinstance(states, dict) else states, "float32"
        )
