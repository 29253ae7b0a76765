"""A small table of totals, in any format, as a frame."""

from pathlib import Path

import polars as pl

from abtransforms.errors import InputError
from abtransforms.quoting import identifier
from abtransforms.schemas.arrow import to_frame
from abtransforms.sources.browsing import View, browser, view_of_files
from abtransforms.sources.columns import Column, fold
from abtransforms.sources.failures import at
from abtransforms.sources.guessing import Guess, as_number, guesses, survey
from abtransforms.sources.listing import local_files
from abtransforms.sources.reader import Reader

NUMBERS = ("units", "total", "variance")


def read_table(path: Path) -> pl.DataFrame:
    """The rows in their order, with column names in lower case.

    In a text file, units, total and variance become numbers and is_control a boolean. The rest stay as typed.
    """
    with browser(Path.cwd()) as reader, at(str(path)):
        reader.connection.execute("set preserve_insertion_order = true")
        view = view_of_files(reader, local_files(str(path), reader.folder), ("variant", "units", "total"))
        try:
            guessed = _guesses(reader, view)
            cells = [
                f"{_cell(column, guessed)} as {identifier(fold(column.name))}" for column in view.columns
            ]
        except InputError as error:
            raise InputError(f"{str(error).partition('. Set')[0]}. Save it without separators.") from None
        return to_frame(reader.connection.sql(f"select {', '.join(cells)} from ({view.sql})"))


def _guesses(reader: Reader, view: View) -> dict[str, Guess]:
    """A table this small may not show its decimal mark in every column, so they are judged together."""
    rows = f"select *, 0 as abt_file from ({view.sql})"
    texts = [column for column in view.columns if fold(column.name) in NUMBERS and column.kind == "text"]
    forms = {fold(column.name): survey(reader.connection, rows, column.sql)[0] for column in texts}
    marks = {mark: "" for mark in ".," if any(mark in found for found in forms.values())}
    grouped = forms.get("units", {}).get("either", "")  # units are whole, so this mark parts thousands
    if not marks and ("," in grouped or (grouped and view.delimiter not in (None, ","))):
        marks = {"." if "," in grouped else ",": ""}
    forms = {name: found if found.keys() <= {"integer"} else found | marks for name, found in forms.items()}
    return guesses(forms, reader.source, view.delimiter)


def _cell(column: Column, guessed: dict[str, Guess]) -> str:
    if fold(column.name) in guessed:
        return as_number(column, guessed[fold(column.name)]).sql
    return f"cast({column.sql} as boolean)" if fold(column.name) == "is_control" else column.sql
