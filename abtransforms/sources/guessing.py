"""What a column of untyped text spells, judged from all of its values in a file and never from a sample."""

from collections import defaultdict
from collections.abc import Mapping

import duckdb

from abtransforms.config.source import Source
from abtransforms.errors import InputError
from abtransforms.sources import spelling
from abtransforms.sources.columns import Column
from abtransforms.sources.dates import ISO

# "null", "integer", "boolean", "time", "text", a decimal mark, or else a number that could have either mark.
Guess = str


def survey(connection: duckdb.DuckDBPyConnection, rows: str, text: str) -> dict[int, dict[str, str]]:
    """For each abt_file of `rows`, the forms that the expression `text` takes, with an example of each."""
    point, comma = (f"regexp_full_match(t, {spelling.number_pattern(mark)})" for mark in ".,")
    found = connection.execute(rf"""
        select abt_file, case
            when regexp_full_match(t, '-?\d{{1,18}}') or try_cast(t as bigint)::text = t then 'integer'
            when {point} then if(not {comma}, '.', if(regexp_matches(t, '[.,]'), 'either', 'grouped'))
            when {comma} then ','
            when {spelling.is_missing("t")} then 'missing'
            when lower(t) in ('true', 'false') then 'boolean'
            when regexp_full_match(t, '{ISO}') and try_cast(t as timestamptz) is not null then 'time'
            else 'text' end as form, min(t)
        from (select distinct abt_file, {text} as t from ({rows}) where {text} is not null)
        group by abt_file, form""").fetchall()
    forms: dict[int, dict[str, str]] = defaultdict(dict)
    for file, form, example in found:
        forms[file][form] = example
    return forms


def guesses(
    forms: Mapping[str, Mapping[str, str]], source: Source, delimiter: str | None
) -> dict[str, Guess]:
    """A guess for each of one file's columns."""
    # 1.234 is what programs write, but a file that leaves the comma free for decimals may mean a thousand.
    doubts_point = delimiter not in (None, ",") or any("," in found for found in forms.values())
    return {name: guess(found, source, doubts_point=doubts_point) for name, found in forms.items()}


def guess(forms: Mapping[str, str], source: Source, *, doubts_point: bool = False) -> Guess:
    """Where a column mixes numbers with other text, the guess is prefixed with "text"."""
    kinds = forms.keys() - {"missing"}
    if not kinds:
        return "text" if forms else "null"
    if kinds in ({"integer"}, {"boolean"}, {"time"}):
        return kinds.pop()
    if source.decimal:
        mark = str(source.decimal)
    elif "." in kinds or "," in kinds:
        mark = "." if "." in kinds else ","
    else:
        either = forms.get("either", "")
        mark = either if "," in either or (either and doubts_point) else "."
    return f"text{mark}" if kinds & {"text", "boolean", "time"} else mark


def as_number(column: Column, guessed: Guess) -> Column:
    """A column that has to be a number. Scanning it fails at a value that is none."""
    mark = guessed.removeprefix("text")
    if guessed == "boolean":
        return Column(column.name, "boolean", f"try_cast({column.sql} as boolean)")
    if guessed == "integer":
        return Column(column.name, "integer", f"try_cast({column.sql} as bigint)")
    if mark not in (".", ",", "", "null", "time"):
        raise InputError(
            f"the column {column.name.strip()!r} holds {mark!r}, which may have a decimal mark or a "
            "thousands separator. Set `decimal` to ',' or '.'"
        )
    number = spelling.number(column, "," if mark == "," else ".")
    return Column(column.name, "double", f"nullif({number}, 'nan')")
