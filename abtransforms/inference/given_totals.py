"""Checks of a frame of totals that a user hands in. Each failure names the row, the value and the fix."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from abtransforms.config.base import label
from abtransforms.config.experiment import MAX_VARIANTS
from abtransforms.errors import InputError
from abtransforms.inference.posteriors import COUNTS, group_numbers, totals_of
from abtransforms.stats.arrays import Flags, Floats
from abtransforms.stats.totals import Totals

MAX_COUNT = 1e12
MAX_VALUE = 1e100


def require_columns(frame: pl.DataFrame, by: Sequence[str], kind: str) -> None:
    if not isinstance(frame, pl.DataFrame):
        given = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
        raise InputError(f"the totals are a {given}: pass a polars.DataFrame")
    schema = frame.schema
    for name in ("variant", "units", "total", *by, *(["variance"] if kind == "continuous" else [])):
        if name not in schema:
            raise InputError(f"the totals need a column '{name}', and have only: {', '.join(schema)}")
    for name in COUNTS:
        if name in schema and not (schema[name].is_numeric() or schema[name] == pl.Null):
            raise InputError(
                f"column '{name}' holds {schema[name]}, such as {frame[name].first()!r}: make it numeric"
            )
    if frame.is_empty():
        raise InputError("the totals have no rows: give one for each variant")


def checked_totals(frame: pl.DataFrame, by: Sequence[str], kind: str) -> Totals:
    """The frame's counts as flat arrays, once they are found possible for this type of metric."""
    totals = totals_of(frame)
    units, total, variance = totals.units, totals.total, totals.variance
    rules = [
        ("units", _whole(units, MAX_COUNT), f"a whole number from 0 to {MAX_COUNT:.0e}"),
        ("total", np.abs(total) <= MAX_VALUE, "a finite number"),
        ("total", (units > 0) | (total == 0), "0, since there are no units"),
        ("variance", ~((variance < 0) | (variance > MAX_VALUE)), "a finite number, 0 or more"),
    ]
    rules += {
        "conversion": [("total", _whole(total, units), "a whole number from 0 to the variant's units")],
        "count": [("total", (total >= 0) & (total <= MAX_COUNT), f"a number from 0 to {MAX_COUNT:.0e}")],
        "continuous": [("variance", (units < 2) | (variance >= 0), "the sample variance over the units")],
    }.get(kind, [])
    for column, holds, expected in rules:
        if not holds.all():
            row = int(holds.argmin())
            value = "missing" if frame[column][row] is None else frame[column][row]
            raise InputError(
                f"{column} is {value} for {_name(frame, ['variant', *by], row)}: it must be {expected}"
            )
    return totals


def find_controls(frame: pl.DataFrame, by: Sequence[str], control: str | int | None) -> Flags:
    """Which rows are controls, once each comparison is found to have distinct variants and one control."""
    if frame["variant"].has_nulls():
        raise InputError(f"variant is missing in row {frame['variant'].is_null().arg_true()[0] + 1}: name it")
    groups = group_numbers(frame, by)
    labels = [label(str(variant)) for variant in frame["variant"].to_list()]
    seen = set()
    for row, key in enumerate(zip(groups.tolist(), labels, strict=True)):
        if key in seen:
            raise InputError(
                f"{_name(frame, ['variant', *by], row)} has more than one row: "
                "add them up, or name in `by` the columns that tell the comparisons apart"
            )
        seen.add(key)
    sizes = np.bincount(groups)
    if sizes.max() > MAX_VARIANTS:
        where = _name(frame, by, int(sizes.argmax()))
        raise InputError(f"{where} has {sizes.max():,} variants: compare at most {MAX_VARIANTS} at a time")

    if control is not None:
        wanted = label(str(control))
        is_control, fix = np.array([name == wanted for name in labels]), f"one variant named '{control}'"
    elif frame.schema.get("is_control") == pl.Boolean:
        is_control, fix = frame["is_control"].to_numpy().astype(bool), "is_control on exactly one row"
    else:
        return np.equal(groups, np.arange(frame.height))
    for first in np.flatnonzero((sizes > 0) & (np.bincount(groups, is_control) != 1))[:1]:
        variants = ", ".join(map(str, frame["variant"].filter(groups == first)))
        raise InputError(
            f"{_name(frame, by, int(first))} needs {fix} as its control; its variants are: {variants}"
        )
    return is_control


def _whole(values: Floats, most: Floats | float) -> Flags:
    return np.asarray((values >= 0) & (values <= most) & (values == np.floor(values)))


def _name(frame: pl.DataFrame, columns: Sequence[str], row: int) -> str:
    return ", ".join(f"{column} '{frame[column][row]}'" for column in columns) or "the comparison"
