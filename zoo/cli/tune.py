"""`zoo tune`"""

import argparse
import math
import shlex
from pathlib import Path

from embeddings.arguments import positive_integer
from zoo.cli import train
from zoo.cli.arguments import assignment, deadline_of, execution_of
from zoo.cli.output import print_tables, say
from zoo.config import read_toml
from zoo.extras import require_extra

USUAL_TRIALS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--trials", type=positive_integer, metavar="N", help=f"in all (default: {USUAL_TRIALS})")
    add("--minutes", type=float, default=math.inf, metavar="N", help="a time budget")
    add(
        "--search",
        action="append",
        type=assignment,
        default=[],
        metavar="KEY=LOW..HIGH|KEY=A,B",
        help="a setting, or model, vectors or preprocess; repeatable (default: the usual settings)",
    )
    add("--space", type=Path, metavar="FILE.toml", help="the same, as keys of a file")
    train.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    deadline = deadline_of(args.minutes)
    require_extra("optuna", "optuna")
    from zoo.tuning.report import write_report
    from zoo.tuning.sweep import BEST, Sweep

    given = (read_toml(args.space) if args.space else {}) | dict(args.search)
    if "model" in given and not args.model:  # so that --set is checked against one of them
        models = given["model"] if isinstance(given["model"], list) else given["model"].split(",")
        args.model = next(iter(models), "").strip()
    sweep = Sweep(train.config_of(args), given, args.out, execution_of(args), say)
    study = sweep.run(args.trials or (USUAL_TRIALS if math.isinf(deadline) else math.inf), deadline)
    print_tables(write_report(study, sweep.task.headline, sweep.folder.path))
    say("")
    say("The best trial was chosen on these folds, which flatters it. Confirm it on test rows:")
    say(shlex.join(["zoo", "run", "--config", str(sweep.folder.path / BEST)]))
