"""How to read a user's files, and the command-line options that say so. Imports nothing heavy."""

import argparse
import dataclasses
from dataclasses import dataclass

from preprocess.errors import InputError, suggest

MULTI_LABEL, BINARY, MULTI_CLASS, REGRESSION = TASKS = (
    "multi-label",
    "binary",
    "multi-class",
    "regression",
)


@dataclass(frozen=True)
class DataOptions:
    """What the user said about the files. Whatever is left unset is inferred, if it is certain."""

    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    id_column: str | None = None
    group_column: str | None = None
    task: str | None = None
    positive: str | None = None
    tag_separator: str | None = None
    average_raters: bool = False
    unknown_as_negative: bool = False
    no_groups: bool = False
    encoding: str | None = None
    sheet: str | None = None
    no_quotes: bool = False

    def __post_init__(self) -> None:
        # TOML gives lists, and a lone name is an easy slip in Python.
        for name in ("text_columns", "label_columns"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        if self.task is not None and self.task not in TASKS:
            raise InputError(f"--task {self.task!r} is unknown; {suggest(self.task, TASKS)}")
        if self.group_column is not None and self.no_groups:
            raise InputError("--group-column and --no-groups contradict each other; give one")


NO_OPTIONS = DataOptions()


class _AppendToTuple(argparse.Action):
    def __call__(  # type: ignore[override]
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: str, _: str
    ) -> None:
        setattr(namespace, self.dest, (*(getattr(namespace, self.dest) or ()), value))


def names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def add_data_arguments(parser: argparse.ArgumentParser, labels: bool = True) -> None:
    """Add an option for each field of `DataOptions`; `labels=False` suits prediction."""
    add = parser.add_argument_group("reading the data (inferred when not given)").add_argument

    def flag(name: str, help: str) -> None:
        add(name, action="store_true", default=None, help=help)

    add(
        "--text-column",
        dest="text_columns",
        action=_AppendToTuple,
        metavar="C",
        help="the column of text; repeat it to join several",
    )
    add("--id-column", metavar="C", help="the column that names each row in the output")
    if labels:
        add("--label-columns", type=names, metavar="A,B", help="the columns to predict")
        add("--task", metavar="T", help=", ".join(TASKS))
        add("--positive", metavar="VALUE", help="the label value to detect, such as 'removed'")
        add("--tag-separator", metavar="S", help="the label column lists tags, as in insult;threat")
        flag("--unknown-as-negative", "read -1 and blank labels as negative, not as unknown")
        flag("--average-raters", "merge the rows of one comment into soft labels")
        add("--group-column", metavar="C", help="rows that share this value stay in one fold")
        flag("--no-groups", "do not take a repeating id, such as post_id, as the group")
    add("--encoding", metavar="NAME", help="of text files, such as cp1252 (default: UTF-8)")
    add("--sheet", metavar="NAME", help="the sheet to read from a workbook with several tables")
    flag("--no-quotes", "quote marks in a delimited file are ordinary characters")


def data_options(namespace: argparse.Namespace, base: DataOptions = NO_OPTIONS) -> DataOptions:
    """Return `base` with the options that were given on the command line."""
    given = {field.name: getattr(namespace, field.name, None) for field in dataclasses.fields(base)}
    changes: dict = {name: value for name, value in given.items() if value is not None}
    return dataclasses.replace(base, **changes)
