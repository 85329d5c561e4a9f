"""A run's whole configuration, and its form as a TOML file."""

import tomllib
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import tomli_w

from embeddings.source import MEMBER_MARK
from preprocess.errors import InputError, suggest
from preprocess.options import DataOptions
from zoo.recipe import Recipe

if TYPE_CHECKING:
    from preprocess.dataset import Dataset

FILES = ("train", "test", "extra")
FILE_LISTS = ("train_translations", "test_translations")
RECIPE_KEYS = tuple(declared.name for declared in fields(Recipe))
DATA_KEYS = tuple(declared.name for declared in fields(DataOptions))
KEYS = (*FILES, *FILE_LISTS, "hard_labels", *DATA_KEYS, *RECIPE_KEYS)
LISTS = ("vectors", "preprocess", "text_columns", "label_columns", *FILE_LISTS)


@dataclass(frozen=True)
class RunConfig:
    train: Path
    test: Path | None = None
    extra: Path | None = None
    hard_labels: bool = False
    data: DataOptions = field(default_factory=DataOptions)
    recipe: Recipe = field(default_factory=Recipe)
    train_translations: tuple[Path, ...] = ()
    test_translations: tuple[Path, ...] = ()

    @classmethod
    def from_values(cls, values: dict[str, Any]) -> Self:
        """Build one from flat keys, which are the command line's options with underscores."""
        train, test, extra = (Path(values[key]) if values.get(key) else None for key in FILES)
        if train is None:
            raise InputError("--train is needed beside the options that describe your own files")
        data = DataOptions(**{key: values[key] for key in DATA_KEYS if key in values})
        recipe = Recipe(**{key: values[key] for key in RECIPE_KEYS if key in values})
        translations = (tuple(map(Path, values.get(key, ()))) for key in FILE_LISTS)
        return cls(
            train, test, extra, values.get("hard_labels", False), data, recipe, *translations
        )

    def load(self, truth: Path | None = None) -> "Dataset":
        from preprocess.dataset import load_dataset

        dataset = load_dataset(self.train, self.test, self.extra, self.data, truth)
        dataset.add_translations(self.train_translations, self.test_translations, self.data)
        return dataset

    def to_toml(self) -> str:
        paths = {key: str(path.resolve()) for key in FILES if (path := getattr(self, key))}
        lists = {key: [str(path.resolve()) for path in getattr(self, key)] for key in FILE_LISTS}
        values = {
            **paths,
            **{key: listed for key, listed in lists.items() if listed},
            "hard_labels": self.hard_labels,
            **asdict(self.data),
            **asdict(self.recipe),
        }
        values["vectors"] = [located(source, Path.cwd()) for source in self.recipe.vectors]
        return tomli_w.dumps({key: value for key, value in values.items() if value is not None})


def located(source: str, folder: Path) -> str:
    """Anchor a vector file, or a member of an archive, in `folder`. A download's name stays."""
    name, mark, member = source.partition(MEMBER_MARK)
    path = folder / Path(name).expanduser()
    return f"{path.resolve()}{mark}{member}" if path.is_file() else source


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: is not TOML in UTF-8: {error}") from None


def read_values(path: Path) -> dict[str, Any]:
    """Read a config file's keys. Its relative paths start from its own folder."""
    values = {key.replace("-", "_"): value for key, value in read_toml(path).items()}
    for key, value in values.items():
        check_key(path, key, value)
    for key in values.keys() & FILES:
        values[key] = path.parent / values[key]
    for key in values.keys() & {*FILE_LISTS, "vectors"}:
        listed = [values[key]] if isinstance(values[key], str) else values[key]
        values[key] = [
            located(name, path.parent) if key == "vectors" else path.parent / name
            for name in listed
        ]
    return values


def check_key(path: Path, key: str, value: Any) -> None:
    if key not in KEYS:
        raise InputError(
            f"{path}: unknown key {key!r} (a model's settings go under [settings]); "
            f"{suggest(key, KEYS)}"
        )
    defaults = {
        item.name: item.default for cls in (Recipe, DataOptions, RunConfig) for item in fields(cls)
    }
    if key == "settings":
        wanted, fits = "a table", isinstance(value, dict)
    elif key in LISTS:
        wanted = "a list of texts"
        fits = isinstance(value, str | list) and all(isinstance(item, str) for item in value)
    elif isinstance(defaults[key], int):
        wanted, fits = (
            f"a value like {str(defaults[key]).lower()}",
            type(value) is type(defaults[key]),
        )
    else:
        wanted, fits = "text in quotes", isinstance(value, str)
    if not fits:
        raise InputError(f"{path}: {key} must be {wanted}, not {value!r}")
