"""Rows on standard output: a table to read, or CSV or JSON for a program."""

import csv
import json
import math
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import polars as pl

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the rows.",
)


def show(frame: "pl.DataFrame", output_format: str) -> None:
    show_rows(frame.columns, frame.rows(), output_format)


def show_rows(columns: Sequence[str], rows: Sequence[Sequence[Any]], output_format: str) -> None:
    if output_format == "json":
        records = [dict(zip(columns, map(_for_json, row), strict=True)) for row in rows]
        click.echo(json.dumps(records, indent=2, default=str))
    elif output_format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows(map(_for_spreadsheet, row) for row in (columns, *rows))
    else:
        from tabulate import tabulate

        numeric = [all(_is_number(row[i]) or row[i] is None for row in rows) for i in range(len(columns))]
        align = ["right" if is_numeric else "left" for is_numeric in numeric] if rows else None
        cells = [[_for_reading(value) for value in row] for row in rows]
        click.echo(tabulate(cells, list(columns), disable_numparse=True, colalign=align))


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _for_json(value: Any) -> Any:
    value = float(value) if isinstance(value, Decimal) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _for_spreadsheet(value: Any) -> Any:
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value


def _for_reading(value: Any) -> str:
    if not _is_number(value):
        return "" if value is None else printable(str(value))
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:,.5g}"
