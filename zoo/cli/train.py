"""`zoo run`"""

import argparse
from pathlib import Path
from typing import Any

from preprocess.errors import InputError
from zoo.cli.arguments import add_set_argument, add_training_arguments, execution_of
from zoo.cli.output import print_outcome, say
from zoo.config import DATA_KEYS, FILE_LISTS, FILES, KEYS, RunConfig, read_values
from zoo.recipe import AVERAGES, Recipe
from zoo.registry import expose, find

DEMO = Path(__file__).parent.parent / "demo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", help="from `zoo models`, or module:name for your own (default: bigru_capsule)")
    add_training_arguments(parser)
    add("--preprocess", metavar="PRESET|STEP,STEP", help="cleaning: none, light, full, or steps")
    add("--seed", type=int, metavar="N", help="decides the training (default: 0)")
    add("--epochs", type=int, metavar="N", help="the same as --set epochs=N")
    add("--average", choices=AVERAGES, help="of the folds' scores (default: geometric)")
    add_set_argument(parser, "a model setting; `zoo models NAME` lists them")
    add("--config", type=Path, metavar="FILE.toml", help="options from a file; these override it")
    add("--out", type=Path, metavar="DIR", help="the run folder (default: under runs/)")


def typed_values(args: argparse.Namespace) -> dict[str, Any]:
    return {key: value for key, value in vars(args).items() if key in KEYS and value is not None}


def config_of(args: argparse.Namespace) -> RunConfig:
    values = read_values(args.config) if args.config else {}
    values |= typed_values(args)
    settings = values["settings"] = values.get("settings", {}) | dict(args.set)
    if "model" in values:
        values["model"] = expose(values["model"])
    if args.epochs is not None:
        if args.epochs < 1:
            raise InputError(f"--epochs must be at least 1, not {args.epochs}")
        # One command line often serves several models, and some of them have no epochs.
        if hasattr(find(values.get("model", Recipe.model)).settings, "epochs"):
            settings["epochs"] = args.epochs
        else:
            say(f"{values['model']} fits until it converges, so --epochs does not apply")
    return config_or_demo(values)


def config_or_demo(values: dict[str, Any]) -> RunConfig:
    if not values.keys() & {*FILES, *FILE_LISTS, *DATA_KEYS}:
        say("DEMO: no --train was given, so this trains on a small synthetic set.")
        say("Its scores say nothing about real comments.")
        values |= {"train": DEMO / "synthetic_train.csv", "test": DEMO / "synthetic_test.csv"}
    return RunConfig.from_values(values)


def run(args: argparse.Namespace) -> None:
    config = config_of(args)
    from zoo.training import runner

    outcome = runner.run(config, args.out, execution_of(args), say)
    print_outcome(outcome.folder, outcome.metrics)
