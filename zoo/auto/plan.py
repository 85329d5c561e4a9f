"""Read a recipe file into the runs to train and the way to combine them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from preprocess.cleaning import DEFAULT_PRESET
from preprocess.errors import InputError, suggest
from zoo.config import located, read_toml
from zoo.ensemble.options import EnsembleOptions
from zoo.recipe import Recipe
from zoo.registry import expose

BLOCK_KEYS = ("models", "vectors", "preprocess", "seeds", "settings")


@dataclass(frozen=True)
class Plan:
    recipes: list[Recipe]
    stacks: list[EnsembleOptions]
    blend: EnsembleOptions


def read_plan(path: Path, base: Recipe) -> Plan:
    """`base` holds what the command line gave: the folds and the vectors."""
    values = read_toml(path)
    try:
        check_table(values, ("train", "stack", "blend"))
        blocks = listed(values, "train", dict)
        recipes = [recipe for block in blocks for recipe in expand(block, base, path.parent)]
        if not recipes:
            raise InputError('names no model; add a [[train]] block with models = ["nb_lr"]')
        stacks = [EnsembleOptions(name) for name in dict.fromkeys(listed(values, "stack", str))]
        return Plan(recipes, stacks, EnsembleOptions(*listed(values, "blend", str)[:1]))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def check_table(values: dict[str, Any], keys: tuple[str, ...]) -> None:
    for key in values.keys() - keys:
        raise InputError(f"unknown key {key!r}: {suggest(key, keys)}")


def listed(values: dict[str, Any], key: str, kind: type) -> list[Any]:
    """One value stands for a list of one."""
    value = values.get(key, [])
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, kind) for item in items):
        wanted = {str: "names in quotes", int: "whole numbers", dict: "a table"}[kind]
        raise InputError(f"{key} must hold {wanted}, not {value!r}")
    return items


def expand(block: dict[str, Any], base: Recipe, folder: Path) -> Iterator[Recipe]:
    check_table(block, BLOCK_KEYS)
    if not (models := listed(block, "models", str)):
        raise InputError("a [[train]] block has no models")
    given = list(base.vectors)
    named = {"first": [given[:1]], "last": [given[-1:]]}
    named |= {"each": [[one] for one in given] or [[]], "all": [given]}
    vectors = [
        files
        for name in listed(block, "vectors", str) or ["first"]
        for files in named.get(name, [[located(name, folder)]])
    ]
    seeds = listed(block, "seeds", int) or [0]
    cleanings = listed(block, "preprocess", str) or [DEFAULT_PRESET]
    # Learning curves choose nothing here, so they are not worth their time.
    settings = {"curves": False} | next(iter(listed(block, "settings", dict)), {})
    for seed, cleaning, files, model in product(seeds, cleanings, vectors, models):
        recipe = replace(
            base, model=expose(model), preprocess=cleaning, seed=seed, settings=settings
        )
        yield replace(recipe, vectors=files if recipe.entry.settings.with_vectors else [])
