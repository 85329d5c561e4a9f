"""The `zoo` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from preprocess.errors import InputError, exit_status

COMMANDS = {
    "run": ("zoo.cli.train", "train a k-fold bagged model into a run folder"),
    "predict": ("zoo.cli.predict", "score a file or a text with a finished run"),
    "ensemble": ("zoo.cli.ensemble", "combine finished runs into a better one"),
    "auto": ("zoo.cli.auto", "train models and combine them, within a time budget"),
    "leaderboard": ("zoo.cli.leaderboard", "rank the runs in a folder"),
    "evaluate": ("zoo.cli.evaluate", "measure a run on labelled rows"),
    "threshold": ("zoo.cli.threshold", "choose and save a run's thresholds and calibration"),
    "audit": ("zoo.cli.audit", "see how a run treats mentions of identity"),
    "explain": ("zoo.cli.explain", "show which words drove a text's scores"),
    "export": ("zoo.cli.export", "convert a run's networks to ONNX, to score without TensorFlow"),
    "serve": ("zoo.cli.serve", "serve a run over HTTP, to Perspective API clients too"),
    "tune": ("zoo.cli.tune", "search for a model's best settings"),
    "translate": ("zoo.cli.translate", "write round-trip translations of a file's texts"),
    "models": ("zoo.cli.models", "list the models, or one model's settings"),
    "explore": ("preprocess.explore.command", "take a first look at a labelled file"),
    "coverage": ("embeddings.coverage", "see how much of a file's text word vectors cover"),
    "vectors": ("embeddings.train", "train word vectors on a file's text"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    return exit_status(lambda: dispatch(arguments), typed=["zoo", *arguments])


def dispatch(argv: list[str]) -> int | None:
    parser = Parser(prog="zoo", description="Train, compare and use toxic-comment classifiers.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (home, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if argv[:1] == [name]:  # import only the one that runs
            module = import_module(home)
            module.add_arguments(command)
            command.set_defaults(handler=module.run)
    args = parser.parse_args(argv or ["--help"])
    return args.handler(args)
