"""The one reader behind every command: a user's files become ids, texts and targets."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from preprocess import column_names
from preprocess.columns import (
    choose_group,
    choose_id,
    choose_text,
    given_columns,
    longest,
    text_candidates,
)
from preprocess.data_notes import describe_rows, describe_schema
from preprocess.errors import InputError
from preprocess.kaggle import find_download
from preprocess.label_columns import choose_labels
from preprocess.label_values import parse_number
from preprocess.labels import read_labels
from preprocess.options import BINARY, MULTI_LABEL, NO_OPTIONS, DataOptions
from preprocess.placeholders import is_placeholder
from preprocess.rows import (
    MAX_TEXT_LENGTH,
    Layout,
    Rows,
    average_raters,
    check_ids,
    find_layout,
    take_rows,
)
from preprocess.schema import Schema
from preprocess.tables import Source, Table, column_key, read_chunks, read_table
from preprocess.tables.table import counted
from preprocess.translations import Translations, read_translations

__all__ = [
    "MAX_TEXT_LENGTH",
    "Dataset",
    "Rows",
    "Sample",
    "Schema",
    "Texts",
    "expected_columns",
    "id_column_of",
    "is_placeholder",
    "load_dataset",
    "read_rows",
    "read_texts",
    "stream_rows",
]

_RENAME = "rename a column to match the training file"
_OVERRIDE = "name the text with --text-column"


@dataclass
class Sample:
    """A sample submission's name, for messages, and its ids in order."""

    name: str
    ids: list[str]


@dataclass
class Dataset:
    schema: Schema
    train: Rows
    test: Rows | None = None
    extra: Rows | None = None
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sample: Sample | None = None
    train_translations: Translations = field(default_factory=Translations)
    test_translations: Translations = field(default_factory=Translations)

    def add_translations(
        self, train: Sequence[Path], test: Sequence[Path], options: DataOptions
    ) -> None:
        self.train_translations = read_translations(train, self.train, self.schema, options)
        if self.test:
            self.test_translations = read_translations(test, self.test, self.schema, options)
        elif test:
            raise InputError("--test-translations needs --test, the comments that they reword")
        self.files += [*train, *test]
        self.notes += self.train_translations.notes + self.test_translations.notes


@dataclass
class Texts:
    """A file's text columns, with its labels if they are clear."""

    columns: dict[str, list[str]]
    labels: tuple[str, ...] = ()
    task: str | None = None
    targets: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def positive(self) -> np.ndarray | None:
        """Which rows have any label; None for tasks in which no row is positive or negative."""
        if self.targets is None or self.task not in (BINARY, MULTI_LABEL):
            return None
        return np.asarray((self.targets >= 0.5).any(axis=1))


def load_dataset(
    train: Path,
    test: Path | None = None,
    extra: Path | None = None,
    options: DataOptions = NO_OPTIONS,
    truth: Path | None = None,
) -> Dataset:
    """Read and check all the files of a run. `train` may be Kaggle's folder or zip file.

    `truth` holds the labels of the test rows, by id.
    """
    download = find_download(Path(train))
    test_source = Source(Path(test)) if test else download.test
    if truth and not test_source:
        raise InputError(f"{truth}: holds the labels of test rows, so it needs --test")
    read: list[Source] = []

    def table_of(source: Source, schema: Schema | None = None) -> Table:
        read.append(source)
        return _read(source, options, schema)

    train_table = table_of(download.train)
    sample = table_of(download.sample_submission) if download.sample_submission else None
    schema, rows = _read_training(train_table, options, sample)
    dataset = Dataset(schema, rows, notes=describe_schema(train_table, schema))
    dataset.notes += describe_rows(train_table.name, rows, schema)
    later = dataclasses.replace(options, text_columns=(), id_column=None)

    if test_source:
        table = table_of(test_source, schema)
        if options.id_column:
            table.require(options.id_column, _RENAME)
        dataset.test = rows = _read_later(table, schema, later, _RENAME)
        # A download's labels and sample are about its own test file, which --test may replace.
        if truth:
            _join_labels(rows, table_of(Source(truth), schema), schema, required=True)
        elif download.test_labels and rows.targets is None:
            _join_labels(rows, table_of(download.test_labels, schema), schema, required=not test)
        if sample:
            ids = sample.columns[id_column_of(sample, schema)]
            if not test or set(ids) == set(rows.ids):
                dataset.sample = Sample(sample.name, ids)
            else:
                rows.notes.append(f"{sample.name}: is about other rows; only its columns are used")
        dataset.notes += describe_rows(table.name, rows, schema)

    if extra:
        table = table_of(Source(Path(extra)), schema)
        dataset.extra = _read_later(table, schema, later, _RENAME, unique_ids=False)
        if dataset.extra.targets is None:
            raise InputError(
                f"{table.name}: --extra rows need labels; fill in "
                f"{', '.join(schema.label_coding.columns)}, as in the training file"
            )
        dataset.notes += describe_rows(table.name, dataset.extra, schema)
    dataset.files = list(dict.fromkeys(source.path for source in read))
    return dataset


def read_rows(
    path: Path, schema: Schema, options: DataOptions = NO_OPTIONS, truth: Path | None = None
) -> Rows:
    """Read a whole later file as the training file was read, with its labels or `truth`'s."""
    rows = _read_later(_read(Source(Path(path)), options, schema), schema, options, _OVERRIDE)
    if truth:
        joined = dataclasses.replace(schema, id_source=options.id_column or schema.id_source)
        _join_labels(rows, _read(Source(truth), options, schema), joined, required=True)
    return rows


def stream_rows(
    path: Path, schema: Schema, options: DataOptions = NO_OPTIONS, chunk_rows: int = 4096
) -> Iterator[Rows]:
    """Yield a file's rows in order, without labels, in memory that does not grow with the file.

    A file with a header and no rows gives one empty chunk.
    """
    layout, done = None, 0
    for table in read_chunks(path, options, expected_columns(options, schema), chunk_rows):
        layout = layout or find_layout(table, schema, options, _OVERRIDE)
        yield take_rows(table, layout, done)
        done += len(table)


def read_texts(path: Path, options: DataOptions = NO_OPTIONS) -> Texts:
    """Read every column that may be text. Unclear labels are left out, unless they were named."""
    table = _read(find_download(Path(path)).train, options)
    names = text_candidates(table, options)
    columns = {name: _whole(table, Layout((name,), name, None, None)).texts for name in names}
    texts = Texts(columns, notes=table.notes)
    taken = [*names, *filter(None, map(table.find, (options.id_column, options.group_column)))]
    try:
        coding, texts.targets = read_labels(table, choose_labels(table, options, taken), options)
        texts.labels, texts.task = coding.labels, coding.task
    except InputError as error:
        if options.label_columns or options.task or options.positive or options.tag_separator:
            raise
        texts.notes.append(f"read without labels: {error}")
    return texts


def expected_columns(options: DataOptions, schema: Schema | None = None) -> list[str]:
    """List the names that mark a row as the header."""
    names = [*column_names.HEADER_HINTS, *given_columns(options)]
    return [*names, *schema.text_columns, *schema.label_coding.columns] if schema else names


def _read(source: Source, options: DataOptions, schema: Schema | None = None) -> Table:
    table = read_table(source, options, expected_columns(options, schema))
    if not len(table):
        raise InputError(f"{table.name}: has no rows; add a row for each text under the header")
    _refuse_totals(table)
    return table


def _refuse_totals(table: Table) -> None:
    """A spreadsheet's last row of totals would pass for a text with one more class."""
    last = {name: cells[-1].strip() for name, cells in table.columns.items()}
    words = [name for name, cell in last.items() if cell and parse_number(cell) is None]
    if len(words) != 1 or column_key(last[words[0]]).rstrip(":") not in column_names.TOTAL:
        return
    for cells in table.columns.values():
        *above, total = (parse_number(cell.strip()) or 0 for cell in cells)
        if total and np.isclose(total, sum(above), rtol=0.01):
            raise table.error(len(table) - 1, words[0], "this is a row of totals; remove it")


def _read_training(table: Table, options: DataOptions, sample: Table | None) -> tuple[Schema, Rows]:
    texts = choose_text(table, options)
    id_column = choose_id(table, options, texts)
    taken = [*texts, *filter(None, [id_column])]
    group = choose_group(table, options, taken)
    if sample and not options.label_columns:
        asked = [name for name in sample.columns if table.find(name) not in taken]
        asked = [n for n in asked if not column_names.is_id(n) and not column_names.is_index(n)]
        if all(map(table.find, asked)):
            options = dataclasses.replace(options, label_columns=tuple(asked))
    if group and not options.label_columns:
        taken.append(group)
    layout = Layout(tuple(texts), longest(table, texts), id_column, group)
    rows = _whole(table, layout)
    if not any(map(str.strip, rows.texts)):
        raise InputError(
            f"{table.name}: column {texts[0]!r} is empty; choose another --text-column"
        )
    if id_column:
        check_ids(table, id_column, rows.texts, options.average_raters)
    coding, rows.targets = read_labels(table, choose_labels(table, options, taken), options)

    named = id_column is not None and not column_names.is_index(id_column)
    id_name = id_column if id_column and named else "id"
    schema = Schema(
        coding.task,
        coding.labels,
        f"row_{id_name}" if id_name in coding.labels else id_name,
        layout.texts,
        layout.main_text,
        id_column,
        group,
        coding,
        options.average_raters,
    )
    if sample:
        sample_id = id_column_of(sample, schema)
        kept = [n for n in sample.columns if n == sample_id or not column_names.is_index(n)]
        schema = dataclasses.replace(schema, id_column=sample_id, submission_columns=tuple(kept))
    if options.average_raters:
        rows = average_raters(rows, table.name, by_id=id_column is not None)
    return schema, rows


def _read_later(
    table: Table, schema: Schema, options: DataOptions, fix: str, unique_ids: bool = True
) -> Rows:
    layout = find_layout(table, schema, options, fix)
    rows = _whole(table, layout)
    targets = schema.label_coding.encode(table)
    rows.targets = None if np.isnan(targets).all() else targets
    merge = rows.targets is not None and (schema.average_raters or options.average_raters)
    if layout.id and (unique_ids or merge):
        check_ids(table, layout.id, rows.texts if rows.targets is not None else None, merge)
    if schema.id_source and not layout.id and unique_ids:
        rows.notes.append(f"{table.name}: has no column {schema.id_source!r}; rows are numbered")
    return average_raters(rows, table.name, by_id=layout.id is not None) if merge else rows


def _whole(table: Table, layout: Layout) -> Rows:
    rows = take_rows(table, layout)
    if rows.errors:
        raise InputError(next(iter(rows.errors.values())))
    return rows


def id_column_of(table: Table, schema: Schema) -> str:
    """Return the id column of a file that has no text: a sample submission, or test labels."""
    named = table.find(schema.id_source) or next(filter(column_names.is_id, table.columns), None)
    return named or next(iter(table.columns))


def _join_labels(rows: Rows, table: Table, schema: Schema, required: bool) -> None:
    column = id_column_of(table, schema)
    check_ids(table, column, None)
    places = {value: place for place, value in enumerate(table.columns[column])}
    found = np.array([places.get(value, -1) for value in rows.ids])
    if not required and (found < 0).any():
        rows.notes.append(f"{table.name}: is about other rows, so it is not used")
        return
    if (found < 0).all():
        raise table.error(
            0, column, "no id is in the test file; correct the ids, or remove the file"
        )
    targets = schema.label_coding.encode(table)[found]
    targets[found < 0] = np.nan
    rows.targets = None if np.isnan(targets).all() else targets
    rows.notes += table.notes
    if rows.targets is None:
        rows.notes.append(f"{table.name}: has none of the labels, so the test rows are not scored")
    if unused := len(table) - int((found >= 0).sum()):
        rows.notes.append(f"{table.name}: {counted(unused, 'id')} not in the test file")
