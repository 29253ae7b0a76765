"""Which of DuckDB's errors the input is to blame for, and how to word them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import duckdb

from abtransforms.errors import InputError

Item = TypeVar("Item")
NOT_THE_INPUT = (
    duckdb.OutOfMemoryException,
    duckdb.InterruptException,
    duckdb.FatalException,
    duckdb.InternalException,
    duckdb.ConnectionException,
)


def blames_input(error: Exception) -> bool:
    is_disk = re.search("No space left|Could not write|Disk quota|File too large", str(error))
    return not is_disk and not isinstance(error, NOT_THE_INPUT)


def describe(error: Exception) -> str:
    """An error's own words, without the generated SQL that DuckDB quotes."""
    text = re.split(r"\n+(?:LINE \d+:|Candidate (?:bindings|functions)|At:)", str(error).strip())[0]
    text = re.sub(r'(?<=Malformed JSON) in file ".*",', "", text)  # which may be an unzipped copy
    text = " ".join(re.sub(r"^[A-Za-z ]*Error: ", "", text).split())
    return "".join(character if character.isprintable() else " " for character in text)[:1500]


@contextmanager
def at(place: str) -> Iterator[None]:
    """Turn a fault of the input into an InputError that begins with `place`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except duckdb.Error as error:
        if not blames_input(error):
            raise
        raise InputError(f"{place}: {describe(error)}") from None


def blame(
    items: Sequence[Item], attempt: Callable[[Sequence[Item]], object], name: Callable[[Item], str]
) -> None:
    """Attempt ever fewer items, and raise an InputError that names the first to fail alone, if one does."""
    if len(items) == 1:
        with at(name(items[0])):
            attempt(items)
        return
    middle = len(items) // 2
    for half in filter(None, (items[:middle], items[middle:])):
        try:
            attempt(half)
        except (duckdb.Error, InputError):
            blame(half, attempt, name)
