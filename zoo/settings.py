"""Typed model settings: what `--set`, a config file and keyword arguments can change."""

import math
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from preprocess.errors import InputError, suggest

AUTO = 0
ACTIVATIONS = ("relu", "swish", "gelu", "elu", "tanh", "prelu")
OPTIMIZERS = ("adam", "nadam", "adamw", "sgd", "adam_sgd")
SCHEDULES = ("cosine", "linear", "polynomial", "constant")
BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting(default: Any, about: str, **limits: Any) -> Any:
    """Declare a setting. The limits are `least`, `above`, `below` and `choices`.

    One that is marked `at_prediction` can still be changed when a finished run is loaded.
    """
    return field(default=default, metadata={"about": about, **limits})


def convert(declared: Field[Any], value: Any) -> Any:
    """Return `value`, which may still be a command line's text, as the declared type."""
    kind: type = type(declared.default)
    try:
        if kind is bool:
            return BOOLEANS[str(value).lower()]
        accepted: Any = {int: Integral, float: Real}.get(kind, kind)
        if isinstance(value, bool) or not isinstance(value, (str, accepted)):
            raise ValueError
        if kind is float and not math.isfinite(kind(value)):
            raise ValueError
        return kind(value)
    except (KeyError, ValueError):
        raise InputError(
            f"{declared.name} must be {KINDS.get(kind, kind.__name__)}, not {value!r}"
        ) from None


def checked(declared: Field[Any], value: Any) -> Any:
    value, limits = convert(declared, value), declared.metadata
    if "choices" in limits and value not in limits["choices"]:
        raise InputError(
            f"{declared.name} cannot be {value!r}: {suggest(value, limits['choices'])}"
        )
    for limit, words, holds in (
        ("least", "at least", lambda bound: value >= bound),
        ("above", "above", lambda bound: value > bound),
        ("below", "below", lambda bound: value < bound),
    ):
        if limit in limits and not holds(limits[limit]):
            raise InputError(f"{declared.name} must be {words} {limits[limit]}, not {value}")
    return value


@dataclass(frozen=True)
class Settings:
    """What every model has. A subclass changes a default by giving the name a plain value."""

    by_character: ClassVar[bool] = False  # its tokens are characters, not words
    with_counts: ClassVar[bool] = False  # it also reads the raw text's counts
    with_vectors: ClassVar[bool] = False  # it uses --vectors

    max_length: int = setting(200, "tokens in a scoring window and a training crop", least=2)
    curves: bool = setting(True, "score the validation rows after each epoch")
    identity_balance: float = setting(
        0.2, "add harmless rows with identity terms; 1 makes the terms neutral, 0 is off", least=0
    )
    priors: str = setting(
        "", "rescale scores to these rates, one a label, as in 0.1,0.02", at_prediction=True
    )

    def __init_subclass__(cls) -> None:
        for inherited in fields(cls):
            value = vars(cls).get(inherited.name)
            if value is not None and not isinstance(value, Field):
                setattr(cls, inherited.name, field(default=value, metadata=inherited.metadata))

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        declared = {item.name: item for item in fields(cls)}
        for name in values:
            if name not in declared:
                raise InputError(f"this model has no setting {name!r}: {suggest(name, declared)}")
        return cls(**{name: checked(declared[name], value) for name, value in values.items()})

    @classmethod
    def at_prediction(cls) -> list[str]:
        return [item.name for item in fields(cls) if item.metadata.get("at_prediction")]

    def tokenizer(self) -> Callable[[str], list[str]]:
        from preprocess.tokens import tokenize_characters, tokenize_words

        return tokenize_characters if self.by_character else tokenize_words

    def for_rows(self, rows: int) -> Self:
        """Fill in the settings whose default depends on the number of training rows."""
        return self


@dataclass(frozen=True)
class NeuralSettings(Settings):
    """What every Keras model has."""

    with_vectors = True
    channels: ClassVar[int] = 1  # tables of vectors; with two, only the first can be trainable
    usual_epochs: ClassVar[int] = 4

    vocabulary_size: int = setting(250_000, "most words that keep a vector", least=1)
    common_words: int = setting(50_000, "a vector file's first words, kept if unseen", least=0)
    embedding_size: int = setting(
        AUTO, "vector width; 0: the files' own, or 100 when trained here", least=0
    )
    equal_lengths: bool = setting(True, "give all pretrained vectors one length")
    trainable: bool = setting(False, "let training change the word vectors")
    vector_rate: float = setting(0.2, "share of the learning rate for trainable vectors", above=0)
    spatial_dropout: float = setting(0.3, "share of vector channels dropped", least=0, below=1)
    dropout: float = setting(0.1, "share of features dropped before the output", least=0, below=1)

    epochs: int = setting(AUTO, "passes over the rows; 0: by their number", least=0)
    batch_size: int = setting(AUTO, "rows in a step; 0: by their number", least=0)
    optimizer: str = setting("adam", "sgd has Nesterov momentum", choices=OPTIMIZERS)
    learning_rate: float = setting(5e-3, "peak rate of adam, nadam and adamw", above=0)
    sgd_rate: float = setting(0.2, "peak rate of sgd, and of adam_sgd after its switch", above=0)
    sgd_from: float = setting(0.75, "share of the steps before adam_sgd's switch", least=0, below=1)
    schedule: str = setting("cosine", "how the rate falls after a warm-up", choices=SCHEDULES)
    weight_decay: float = setting(0.0, "decoupled; with 0, adamw takes 0.05", least=0)
    clip_norm: float = setting(0.0, "largest norm of the whole gradient; 0: no limit", least=0)
    weight_averaging: float = setting(
        0.0, "final share of the steps over which weights are averaged", least=0, below=1
    )
    early_stopping: int = setting(
        0, "epochs to wait for a lower loss on a tenth of the training rows; 0: off", least=0
    )
    keep_best_epoch: bool = setting(False, "keep the epoch that is best on average over the folds")

    loss: str = setting("cross_entropy", "for classes", choices=("cross_entropy", "focal"))
    focal_gamma: float = setting(2.0, "how far the focal loss discounts easy rows", least=1)
    label_smoothing: float = setting(0.0, "share of a target spread evenly", least=0, below=1)
    class_weights: float = setting(0.0, "power of inverse frequency; 1 balances classes", least=0)
    cutout: float = setting(0.0, "share of a row blanked, in half of the rows", least=0, below=1)
    cutmix: float = setting(
        0.0, "share of a row taken from another of its class, in half of the rows", least=0, below=1
    )

    mc_dropout: int = setting(
        0, "Monte Carlo dropout passes to average", least=0, below=1000, at_prediction=True
    )
    tta: int = setting(
        0,
        "copies of a text to average in, each less a span",
        least=0,
        below=1000,
        at_prediction=True,
    )
    precision: str = setting(
        "auto", "of training; auto: mixed on a GPU", choices=("auto", "float32", "mixed")
    )
    deterministic: bool = setting(False, "repeatable GPU kernels, at some cost in speed")

    def for_rows(self, rows: int) -> Self:
        # A network needs several hundred steps, however few rows there are.
        passes = rows * (self.epochs or self.usual_epochs)
        batch_size = self.batch_size or min(128, max(8, 2 ** round(math.log2(passes / 600))))
        enough = round(150 * self.usual_epochs * batch_size / rows)
        epochs = self.epochs or min(20, max(self.usual_epochs, enough))
        return replace(self, batch_size=batch_size, epochs=epochs)


@dataclass(frozen=True)
class RecurrentSettings(NeuralSettings):
    units: int = setting(128, "the RNN's width per direction", least=1)


def activation_setting(default: str = "relu") -> Any:
    return setting(default, "of convolutions and dense layers", choices=ACTIVATIONS)
