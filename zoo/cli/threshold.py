"""`zoo threshold`"""

import argparse
import sys

from preprocess.errors import InputError, printable
from preprocess.options import names
from zoo.cli.sample import add_sample_arguments, labels_and_scores, print_result, read_sample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sample_arguments(parser, "the run's out-of-fold scores")
    goal = parser.add_mutually_exclusive_group().add_argument
    goal("--precision", type=float, metavar="P", help="as in 0.9 (default: the best F1)")
    goal("--recall", type=float, metavar="R")
    parser.add_argument(
        "--labels", type=names, metavar="A,B", help="change only these (default: all)"
    )


def run(args: argparse.Namespace) -> None:
    from preprocess.label_map import label_named
    from zoo.decisions import OUT_OF_FOLD, Decisions, Goal, fit_rules
    from zoo.evaluation.assessment import outcome_table, outcomes
    from zoo.folder import DECISIONS, RunFolder
    from zoo.loading import load

    goal, model = Goal(args.precision, args.recall), load(args.folder)
    if not model.task.has_classes:
        raise InputError("a regression run has no classes, so it has no thresholds")
    labels = [label_named(name, model.labels) for name in args.labels or model.labels]
    sample = read_sample(args, model)
    targets, scores = labels_and_scores(args.folder, model, sample)
    rules = fit_rules(model.task, targets, scores, goal, "sample rows" if sample else OUT_OF_FOLD)
    if missed := [label for label in labels if label not in rules]:
        problem = f"these rows give no threshold with {goal} for {', '.join(missed)}"
        if len(missed) == len(labels):
            raise InputError(f"{problem}; lower the goal, or give more rows of both classes")
        print(printable(f"{problem}; left unchanged"), file=sys.stderr)
    decisions = model.decisions or Decisions.plain(model.task)
    decisions = decisions.updated({label: rules[label] for label in labels if label in rules})
    RunFolder(args.folder).write_json(DECISIONS, decisions.to_dict())
    found = outcomes(decisions, targets, scores)
    title = "Saved. These figures are from the same rows; check others with zoo evaluate."
    print_result(args, found, {title: outcome_table(found)})
