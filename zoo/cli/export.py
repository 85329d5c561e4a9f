"""`zoo export`"""

import argparse
import os
from pathlib import Path

from zoo.cli.arguments import add_run_argument
from zoo.cli.output import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")


def run(args: argparse.Namespace) -> None:
    # Weights are the same on every backend, and a graph traced on a GPU would need one to run.
    os.environ.update(KERAS_BACKEND="tensorflow", CUDA_VISIBLE_DEVICES="-1")
    from zoo.serving.export import export

    check = export(args.folder, args.out)
    say(f"{args.out}: matches the run to {check.difference:.1g} on {check.texts} texts")
