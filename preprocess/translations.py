"""Other wordings of a file's comments, joined to them by id."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from preprocess.errors import InputError
from preprocess.options import DataOptions
from preprocess.rows import Rows, find_layout, take_rows
from preprocess.schema import Schema
from preprocess.tables import read_table
from preprocess.tables.table import counted


@dataclass
class Translations:
    sources: list[int] = field(default_factory=list)  # the row that each one rewords
    texts: list[str] = field(default_factory=list)
    main_texts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.sources)


def read_translations(
    paths: Sequence[Path], rows: Rows, schema: Schema, options: DataOptions
) -> Translations:
    """Labels in the files are ignored. So are blanks, and wordings that a comment already has."""
    if not paths:
        return Translations()
    found, places = Translations(), {value: place for place, value in enumerate(rows.ids)}
    seen = set(enumerate(map(str.strip, rows.texts)))
    options = replace(options, text_columns=(), id_column=None)
    for path in paths:
        table = read_table(path, options, schema.text_columns)
        if not len(table):
            raise InputError(f"{table.name}: has no rows; add a row for each translation")
        layout = find_layout(table, schema, options, "name the text as the training file does")
        if schema.id_source:
            layout = replace(layout, id=table.require(schema.id_source, "rows are joined by id"))
        elif len(table) == len(rows):
            layout = replace(layout, id=None)
        else:
            raise InputError(
                f"{table.name}: has {counted(len(table), 'row')} for {len(rows):,} comments; with "
                "no ids to join on, it needs a row for each, in the same order"
            )
        own, before = take_rows(table, layout), len(found)
        for problem in own.errors.values():
            raise InputError(problem)
        strangers = sum(value not in places for value in own.ids)
        if strangers == len(own):
            raise InputError(
                f"{table.name}: none of its ids is among the comments; give translations of "
                "--train to --train-translations, and those of --test to --test-translations"
            )
        for value, text, main in zip(own.ids, own.texts, own.main_texts, strict=True):
            if value in places and main.strip() and (places[value], text.strip()) not in seen:
                seen.add((places[value], text.strip()))
                found.sources.append(places[value])
                found.texts.append(text)
                found.main_texts.append(main)
        unused = f"; {counted(strangers, 'id')} of other comments left out" if strangers else ""
        found.notes.append(f"{table.name}: {counted(len(found) - before, 'new wording')}{unused}")
    return found
