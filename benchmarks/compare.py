"""Train models on the same folds, and compare their scores, speed and size.

    python benchmarks/compare.py --models bigru_pool,dpcnn --train train.csv --vectors glove.txt

Options that it does not know go to `zoo run`. With none, it compares three models on the demo set.
Each model's run folder stays under --out, so repeating the command trains only what is missing.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # benchmarks/ is not installed

from preprocess.errors import InputError, exit_status
from zoo.registry import expose, find, list_models

DEMO_MODELS = "tfidf_lr,text_cnn,bigru_pool"


def chosen(names: str) -> dict[str, str]:
    """Return each model's name, and how to ask `zoo run` for it."""
    asked = [name.strip() for name in names.split(",") if name.strip()]
    listed = [match for name in asked for match in list_models(name) or [name]]
    return {find(expose(model)).name: model for model in listed}


def compare(args: argparse.Namespace, options: list[str]) -> int:
    from benchmarks.comparison import Result, report
    from zoo.cli import train
    from zoo.cli.arguments import execution_of

    parser = argparse.ArgumentParser(prog="compare.py", allow_abbrev=False)
    train.add_arguments(parser)
    models = chosen(args.models)
    first = parser.parse_args([*options, "--model", next(iter(models.values()))])
    config = train.config_of(first)
    if config.recipe.folds == 1:
        raise InputError("models are compared on out-of-fold scores; give at least 2 --folds")
    dataset = config.load(args.truth)

    def trained(name: str) -> bool:
        print(f"\n== {name}", flush=True)
        # A process each: one model's crash ends only its own run, and its memory is its own.
        own = ["--model", models[name], "--out", args.out / name]
        return not subprocess.run([sys.executable, "-m", "zoo", "run", *options, *own]).returncode

    with ThreadPoolExecutor(execution_of(first).runs_at_once(config.recipe.folds)) as pool:
        failed = [
            name for name, ok in zip(models, pool.map(trained, models), strict=True) if not ok
        ]
    results = [Result.read(name, args.out / name) for name in models if name not in failed]
    if results:
        print(f"\n{report(results, dataset, args.out)}")
        print(f"Tables and plots: {args.out}")
    if failed:
        print(f"error: these models failed (see above): {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    add = parser.add_argument
    add("--models", default=DEMO_MODELS, metavar="A,B", help="names or patterns; '*' is all")
    add("--truth", type=Path, metavar="FILE", help="labels of the --test rows, joined by id")
    add("--out", type=Path, default=Path("runs/compare"), metavar="DIR")
    return exit_status(lambda: compare(*parser.parse_known_args()))


if __name__ == "__main__":
    sys.exit(main())
