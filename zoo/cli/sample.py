"""What the commands that measure a run on a labelled file share."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from preprocess.errors import InputError, printable
from preprocess.options import add_data_arguments, data_options
from zoo.cli.arguments import add_run_argument
from zoo.cli.output import print_tables

if TYPE_CHECKING:
    from numpy import ndarray

    from zoo.evaluation.sample import Sample
    from zoo.scorer import Scorer


def mapping(text: str) -> tuple[str, str]:
    source, _, label = text.rpartition("=")
    if not source:
        raise argparse.ArgumentTypeError(f"takes NAME=LABEL, as in target=toxic, not {text!r}")
    return source.strip(), label.strip()


def add_sample_arguments(parser: argparse.ArgumentParser, without_input: str) -> None:
    add = parser.add_argument
    add_run_argument(parser)
    add("--input", type=Path, metavar="FILE", help=f"labelled rows (default: {without_input})")
    add("--truth", type=Path, metavar="FILE", help="the labels of --input, joined by id")
    add(
        "--map",
        action="append",
        type=mapping,
        default=[],
        metavar="COLUMN[:VALUE,VALUE]=LABEL",
        help="read a column of the file as one of the run's labels; repeatable",
    )
    add("--json", action="store_true", help="print the figures as JSON")
    add_data_arguments(parser, labels=False)


def read_sample(args: argparse.Namespace, model: "Scorer", *needing_it: str) -> "Sample | None":
    from zoo.evaluation.sample import Sample

    if not args.input:
        for name in ("truth", "map", *needing_it):
            if getattr(args, name):
                raise InputError(f"--{name.replace('_', '-')} needs --input, the file of texts")
        return None
    sample = Sample(model, args.input, args.truth, data_options(args), args.map)
    for note in sample.rows.notes:
        print(printable(note), file=sys.stderr)
    return sample


def labels_and_scores(
    folder: Path, model: "Scorer", sample: "Sample | None"
) -> "tuple[ndarray, ndarray]":
    """Return the sample's or, with none, those of the run's out-of-fold rows."""
    from zoo.folder import RunFolder

    if sample:
        return sample.targets, sample.scores
    train = RunFolder(folder).read_scored(model.metrics).train
    if not train or train.targets is None or train.scores is None:
        raise InputError(f"{folder}: has no out-of-fold scores; give labelled rows with --input")
    return train.targets, train.scores


def print_result(args: argparse.Namespace, result: Any, tables: dict[str, Any]) -> None:
    if args.json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        print_tables(tables)
