"""Measure each training option's effect on one fast model, on cross-validation alone.

    python benchmarks/options.py train.csv --vectors glove.300d.txt [--folds 2] [TRIAL ...]

A trial is settings joined by commas, such as loss=focal,focal_gamma=1, and gives one table row.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from preprocess.dataset import Dataset, load_dataset
from zoo.recipe import Recipe
from zoo.tasks import make_task
from zoo.training.preparation import Training

FAST = {"units": 48, "max_length": 128, "epochs": 3, "curves": False, "equal_lengths": False}
FAST |= {"identity_balance": 0}
TRIALS = """
    seed=0 seed=1 seed=2 preprocess=none preprocess=light
    loss=focal label_smoothing=0.02 class_weights=0.5
    optimizer=nadam optimizer=adamw optimizer=sgd optimizer=adam_sgd
    schedule=linear schedule=polynomial schedule=constant schedule=constant,weight_averaging=0.3
    weight_averaging=0.3 clip_norm=0.5 early_stopping=1 activation=swish trainable=true
    equal_lengths=true cutout=0.15 cutmix=0.15 mc_dropout=8 tta=4
""".split()  # noqa: SIM905


def measure(trial: str, dataset: Dataset, vectors: str, folds: int) -> str:
    values: dict[str, Any] = dict(pair.split("=") for pair in trial.split(","))
    options = {name: values.pop(name) for name in ("seed", "preprocess") if name in values}
    recipe = Recipe("bigru_cnn", vectors=[vectors], settings=FAST | values, **options)
    task = make_task(dataset.schema.task, dataset.schema.labels)
    training = Training(recipe, task, dataset.train)
    job, figures = training.job([], say=lambda line: None, prepared=False), []
    for fold in range(folds):
        result, truth = job.run(fold), training.targets[training.folds.validated(fold)]
        overall = task.evaluate(truth, result.out_of_fold)["overall"]
        figures.append([overall[name] for name in ("roc_auc", "pr_auc", "log_loss")])
    means = np.array(figures, float).mean(axis=0)
    return f"| `{trial}` | {' | '.join(f'{mean:.4f}' for mean in means)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("train", type=Path)
    parser.add_argument("trials", nargs="*", default=TRIALS, metavar="TRIAL")
    parser.add_argument("--vectors", required=True)
    parser.add_argument("--folds", type=int, default=2, help="how many of the five to fit")
    args = parser.parse_intermixed_args()
    dataset = load_dataset(args.train)
    print("| option | ROC-AUC | PR-AUC | log loss |\n|---|---|---|---|")
    for trial in args.trials:
        print(measure(trial, dataset, args.vectors, args.folds), flush=True)


if __name__ == "__main__":
    main()
