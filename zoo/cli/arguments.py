"""Options that several commands take."""

import argparse
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embeddings.arguments import positive_integer
from preprocess.errors import InputError
from preprocess.options import add_data_arguments

if TYPE_CHECKING:
    from zoo.training.execution import Execution


def assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"takes KEY=VALUE, as in --set units=64, not {text!r}")
    return key.strip().replace("-", "_"), value.strip()


def page_path(text: str) -> Path:
    """The suffix keeps a slip from overwriting a data file."""
    if Path(text).suffix.lower() not in (".html", ".htm"):
        raise argparse.ArgumentTypeError(f"must end in .html, not {text!r}")
    return Path(text)


def add_run_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="RUN", help="a finished run folder")


def add_severity_argument(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--severity", metavar="LABEL=W,LABEL=W", help=about)


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that hold for any model: the files, the folds and the workers."""
    add = parser.add_argument
    add("--train", metavar="FILE", help="labelled rows, or Kaggle's download (default: a demo)")
    add("--test", metavar="FILE", help="rows to score into submission.csv")
    add("--extra", metavar="FILE", help="labelled rows for training only")
    for side, use in (("train", "train beside"), ("test", "are averaged with")):
        about = f"other wordings of --{side}, which {use} their comments; repeatable"
        add(f"--{side}-translations", action="append", metavar="FILE", help=about)
    add(
        "--vectors",
        action="append",
        metavar="FILE|NAME",
        help="word vectors; repeatable (default: trained on the texts)",
    )
    add("--folds", type=int, metavar="N", help="default: 5; 1 fits once on all rows")
    add("--fold-seed", type=int, metavar="N", help="decides the folds (default: 0)")
    add(
        "--workers",
        type=positive_integer,
        default=1,
        metavar="N",
        help="folds side by side (default: 1)",
    )
    add("--ray", metavar="ADDRESS", help="train the folds on this Ray cluster")
    add("--track", choices=["mlflow"], help="log settings, curves and results there")
    flag: dict[str, Any] = {"action": "store_true", "default": None}
    add("--hard-labels", **flag, help="write decisions, not scores, to submission.csv")
    add("--allow-pickle", **flag, help="open vectors in gensim's own format, which can run code")
    add_data_arguments(parser)


def execution_of(args: argparse.Namespace) -> "Execution":
    from zoo.training.execution import Execution

    return Execution(args.workers, args.ray, args.track)


def deadline_of(minutes: float) -> float:
    if not minutes >= 0:
        raise InputError(f"--minutes must be 0 or more, not {minutes}")
    return time.monotonic() + 60 * minutes


def add_set_argument(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument(
        "--set", action="append", type=assignment, default=[], metavar="KEY=VALUE", help=about
    )
