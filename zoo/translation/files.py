"""Write copies of a file in which the texts are translated."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from preprocess.columns import choose_id, choose_text
from preprocess.dataset import expected_columns
from preprocess.errors import InputError
from preprocess.label_values import parse_number
from preprocess.options import DataOptions
from preprocess.rows import text_cells
from preprocess.tables import read_table, write_table
from preprocess.tables.table import counted
from zoo.translation.languages import ENGLISH, foreign_rows
from zoo.translation.translator import MissingModel, Translator, language_name

MEMORY = "translations.sqlite"


def as_text(cell: str) -> str:
    """A leading space keeps a spreadsheet from running a cell, and models do not see it."""
    runs = cell.startswith(("=", "+", "-", "@", "\t", "\r")) and parse_number(cell) is None
    return f" {cell}" if runs else cell


def translate_file(
    path: Path,
    options: DataOptions,
    model: str,
    via: Sequence[str],
    into_english: bool,
    out: Path,
    say: Callable[[str], None],
) -> None:
    """Write NAME_en.csv if asked, then NAME_de.csv and so on, with all the file's columns."""
    if ENGLISH in via:
        raise InputError("--via names the languages to pass through on the way back to English")
    names = {code: language_name(code) for code in via}
    for code in (code for code, name in names.items() if name == code):
        raise InputError(f"{code!r} is not a language code; give codes such as de,fr,es")
    table = read_table(path, options, expected_columns(options))
    columns = {name: text_cells(table, name) for name in choose_text(table, options)}
    id_column = choose_id(table, options, list(columns))
    out.mkdir(parents=True, exist_ok=True)
    translator = Translator(model, out / MEMORY)

    def write(code: str, texts: dict[str, list[str]], about: str) -> None:
        cells = {
            name: own if name == id_column else list(map(as_text, own))
            for name, own in (table.columns | texts).items()
        }
        target = out / f"{Path(path.name.removesuffix('.gz')).stem}_{code}.csv"
        write_table(target, [pd.DataFrame(cells)])
        say(f"{target}: {counted(len(table), 'row')}, {about}")

    if into_english:
        columns = {name: in_english(texts, translator, say) for name, texts in columns.items()}
        write(ENGLISH, columns, "in English")
    for code, name in names.items():
        returned = {
            column: translator.translate(translator.translate(texts, ENGLISH, code), code, ENGLISH)
            for column, texts in columns.items()
        }
        write(code, returned, f"through {name} and back")


def in_english(texts: list[str], translator: Translator, say: Callable[[str], None]) -> list[str]:
    """A language with no model is left as it is, unless no language has one."""
    english, failures, by_language = dict[int, str](), [], foreign_rows(texts)
    for code, rows in sorted(by_language.items(), key=lambda own: -len(own[1])):
        try:
            translated = translator.translate([texts[row] for row in rows], code, ENGLISH)
        except MissingModel as error:
            failures.append(error)
            say(f"{code}: {counted(len(rows), 'text')} left untranslated: {error}")
        else:
            english.update(zip(rows, translated, strict=True))
            say(f"{code}: {counted(len(rows), 'text')} translated")
    if failures and not english:
        raise failures[0]
    return [english.get(row, text) for row, text in enumerate(texts)]
