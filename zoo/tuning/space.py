"""What a sweep varies, and the recipe that one draw from it makes."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from preprocess.errors import InputError, suggest
from zoo.config import located
from zoo.recipe import Recipe
from zoo.registry import expose, find
from zoo.settings import Settings, checked

RECIPE_KEYS = ("model", "vectors", "preprocess", "average", "seed")
JOINED = "+"  # between the vector files, or the cleaning steps, of one choice

# The default space. Each model takes the entries that it has.
USUAL = {
    "preprocess": "light,full",
    "schedule": "cosine,linear,polynomial",
    "weight_decay": "0,0.01,0.05,0.2",
    "spatial_dropout": "0..0.5",
    "dropout": "0..0.5",
    "length_floor": "0..1.5",
    "ratio_floor": "0..1.5",
    "depth": "2..7",
}
# These range from a model's own default divided by the factor, to it multiplied by the factor.
FACTORS = {"learning_rate": 3, "c": 5, "l2": 5, "alpha": 3, "smoothing": 5}
FACTORS |= dict.fromkeys(("batch_size", "units", "filters", "trees", "word_features"), 2)


@dataclass(frozen=True)
class Range:
    low: Any
    high: Any

    def draw(self, trial: Any, name: str) -> Any:
        draw = trial.suggest_int if isinstance(self.low, int) else trial.suggest_float
        return draw(name, self.low, self.high, log=0 < 4 * self.low <= self.high)

    def __contains__(self, value: Any) -> bool:
        return self.low <= value <= self.high


Choices = Range | list[Any]


def parse(name: str, given: Any, settings: type[Settings]) -> Choices | None:
    """Read "LOW..HIGH", "A,B" or a list. Return None for a setting that the model lacks."""
    declared = next((item for item in fields(settings) if item.name == name), None)
    if not declared and name not in RECIPE_KEYS:
        return None
    if declared and isinstance(given, str) and ".." in given and is_number(declared.default):
        low, high = (checked(declared, end.strip()) for end in given.split("..", 1))
        if low >= high:
            raise InputError(f"{name}={given}: write the range from low to high")
        return Range(low, high)
    items = given if isinstance(given, list) else str(given).split(",")
    texts = filter(None, (str(item).strip() for item in items))
    if not (choices := [checked(declared, text) if declared else text for text in texts]):
        raise InputError(f"{name} has no choices; write A,B or LOW..HIGH")
    return list(dict.fromkeys(choices))


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


class Space:
    def __init__(self, base: Recipe, given: Mapping[str, Any], rows: int) -> None:
        """With nothing `given` but models, take the default space, less what `base` has set."""
        self.base, self.rows, self.given = base, rows, dict(given)
        names = parse("model", self.given.pop("model", base.model), Settings)
        assert isinstance(names, list)
        self.models = [find(expose(name)).reference for name in names]
        self.by_model = {model: self.dimensions(model) for model in self.models}
        known = {item.name for model in self.models for item in fields(find(model).settings)}
        for name in (self.given.keys() | base.settings.keys()) - known - {*RECIPE_KEYS}:
            raise InputError(
                f"no setting {name!r} to tune: {suggest(name, [*known, *RECIPE_KEYS])}"
            )
        for name in self.given.keys() & RECIPE_KEYS:  # a misspelt choice should not cost a trial
            for choice in self.by_model[self.models[0]][name]:  # type: ignore[union-attr]
                self.recipe({"model": self.models[0], name: choice})

    def defaults(self, model: str) -> dict[str, Any]:
        return vars(self.recipe({"model": model}).parsed_settings().for_rows(self.rows))

    def dimensions(self, model: str) -> dict[str, Choices]:
        settings, wanted = find(model).settings, self.given
        if not wanted:
            wanted, own = dict(USUAL), self.defaults(model)
            for name, factor in FACTORS.items():
                if value := own.get(name):
                    wanted[name] = f"{type(value)(value / factor) or 1}..{value * factor}"
            if self.base.preprocess != Recipe().preprocess:
                del wanted["preprocess"]
            wanted = {name: text for name, text in wanted.items() if name not in self.base.settings}
        parsed = {name: parse(name, text, settings) for name, text in wanted.items()}
        return {name: choices for name, choices in parsed.items() if choices is not None}

    def draw(self, trial: Any) -> dict[str, Any]:
        model = self.models[0]
        if len(self.models) > 1:
            model = trial.suggest_categorical("model", self.models)
        return {"model": model} | {
            name: own.draw(trial, name)
            if isinstance(own, Range)
            else trial.suggest_categorical(name, own)
            for name, own in self.by_model[model].items()
        }

    def start(self, model: str) -> dict[str, Any]:
        """Return a model's untuned values, as far as they lie in the space."""
        cleaning = "full" if self.base.preprocess == Recipe().preprocess else None
        values = self.defaults(model) | {"preprocess": cleaning}
        inside = {
            name: values[name]
            for name, choices in self.by_model[model].items()
            if name in values and values[name] in choices
        }
        return inside | ({"model": model} if len(self.models) > 1 else {})

    def recipe(self, drawn: Mapping[str, Any]) -> Recipe:
        changes = {name: value for name, value in drawn.items() if name in RECIPE_KEYS}
        known = {item.name for item in fields(find(drawn["model"]).settings)}
        settings = {name: v for name, v in {**self.base.settings, **drawn}.items() if name in known}
        if "preprocess" in changes:
            changes["preprocess"] = changes["preprocess"].replace(JOINED, ",")
        if "vectors" in changes:
            files = [] if changes["vectors"] == "none" else changes["vectors"].split(JOINED)
            changes["vectors"] = [located(name, Path.cwd()) for name in files]
        return replace(self.base, **changes, settings=settings)
