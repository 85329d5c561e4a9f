"""A user's labelled file, scored by a run."""

import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from preprocess.dataset import Rows, read_rows
from preprocess.errors import InputError
from preprocess.label_coding import LabelCoding
from preprocess.label_map import label_named, with_mapped_labels
from preprocess.options import DataOptions
from preprocess.tables import Table, read_table
from zoo.scorer import Scorer
from zoo.training.progress import progress_bar

MOST_SLICES = 1000
STEP = 4096  # texts between moves of the progress bar


@dataclass
class Sample:
    model: Scorer
    path: Path
    truth: Path | None
    options: DataOptions
    mapped: list[tuple[str, str]]

    def __post_init__(self) -> None:
        schema = with_mapped_labels(self.model.schema, self.mapped)
        self.rows: Rows = read_rows(self.path, schema, self.options, self.truth)
        for source, label in self.mapped:
            column = self.model.labels.index(label_named(label, self.model.labels))
            if self.rows.targets is None or np.isnan(self.rows.targets[:, column]).all():
                raise InputError(
                    f"{self.truth or self.path}: has no labels in {source!r}; check --map"
                )

    @property
    def targets(self) -> np.ndarray:
        if self.rows.targets is None:
            example = shlex.quote(f"COLUMN={self.model.labels[0]}")
            raise InputError(
                f"{self.truth or self.path}: has no labels for {', '.join(self.model.labels)}; "
                f"give them with --truth FILE, or name their column with --map {example}"
            )
        return self.rows.targets

    @cached_property
    def scores(self) -> np.ndarray:
        """Only labelled rows are scored: most of Kaggle's test rows are not."""
        return self.scores_of(~np.isnan(self.targets).all(axis=1))

    def scores_of(self, wanted: np.ndarray) -> np.ndarray:
        scores = np.full((len(wanted), len(self.model.labels)), np.nan)
        places = np.flatnonzero(wanted)
        with progress_bar("scoring", " rows") as bar:
            bar.total = len(places)
            for start in range(0, len(places), STEP):
                some = places[start : start + STEP]
                scores[some] = self.model.scores(self.rows.texts[place] for place in some)
                bar.update(len(some))
        return scores

    def table_with(self, names: tuple[str, ...], option: str) -> tuple[Table, tuple[str, ...]]:
        table = read_table(self.path, self.options, names)
        if len(table) != len(self.rows):
            raise InputError(f"{self.path}: {option} needs one row for each text, not each rater")
        return table, tuple(table.require(name, f"check {option}") for name in names)

    def columns(self, names: tuple[str, ...], task: str, option: str) -> np.ndarray:
        """Read other columns of the file as the labels of a `task`."""
        table, found = self.table_with(names, option)
        return LabelCoding(task, found, found).encode(table)

    def slices(self, name: str) -> dict[str, np.ndarray]:
        """Mark the rows of each value of a column."""
        table, [found] = self.table_with((name,), "--by")
        cells = np.array([cell.strip() for cell in table.columns[found]], object)
        if len(values := sorted(set(cells))) > MOST_SLICES:
            raise InputError(
                f"--by {name}: has over {MOST_SLICES} values; choose a column of kinds"
            )
        return {value: cells == value for value in values}
