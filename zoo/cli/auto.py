"""`zoo auto`"""

import argparse
import math
from pathlib import Path

from zoo.cli.arguments import add_training_arguments, deadline_of, execution_of
from zoo.cli.leaderboard import print_leaderboard
from zoo.cli.output import print_outcome, say
from zoo.cli.train import config_or_demo, typed_values

RECIPE = Path(__file__).parent.parent / "auto" / "recipe.toml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--minutes", type=float, default=math.inf, metavar="N", help="default: the whole recipe")
    add("--recipe", dest="plan", type=Path, default=RECIPE, metavar="FILE", help="what to train")
    add("--print-recipe", action="store_true", help="print the recipe, to copy and edit")
    add("--out", type=Path, metavar="DIR", help="the ensemble's folder (default: under runs/)")
    add_training_arguments(parser)


def run(args: argparse.Namespace) -> None:
    deadline = deadline_of(args.minutes)
    if args.print_recipe:
        print(args.plan.read_text(encoding="utf-8"), end="")
        return
    from zoo.auto.campaign import Campaign
    from zoo.auto.plan import read_plan

    config = config_or_demo(typed_values(args))
    plan = read_plan(args.plan, config.recipe)
    outcome = Campaign(config, plan, args.out, execution_of(args), say).run(deadline)
    print_leaderboard(outcome.folder / "runs", with_problems=False)
    print_outcome(outcome.folder, outcome.metrics)
