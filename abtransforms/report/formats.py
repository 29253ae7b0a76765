"""Numbers, days and names as a reader would write them. What is unknown shows as a dash."""

import math
import re
from collections.abc import Callable
from datetime import date
from typing import Any

from markupsafe import Markup, escape

from abtransforms.phrases import chance, lift, progress
from abtransforms.report.view import Row, is_rate


def amount(value: float) -> str:
    """A count or a sum."""
    return f"{value:,.0f}" if value == round(value) else _decimal(value)


def mean(value: float, row: Row) -> str:
    """A value on the scale of the metric that `row` belongs to."""
    return f"{_decimal(value * 100)}%" if is_rate(row) else _decimal(value)


def share(value: float) -> str:
    return f"{value:.1%}".replace(".0%", "%")


def points(change: float) -> str:
    return "no change" if abs(change) < 0.0005 else f"{change * 100:+.1f} points"


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def words(name: str) -> str:
    """One of our own names, such as keep_running, as the start of a sentence."""
    return name.replace("_", " ").capitalize()


def sentence(text: str | None) -> Markup:
    """A reason or a finding, with the keys that it puts in backticks set as code."""
    return Markup(re.sub(r"`([\w :-]+)`", r"<code>\1</code>", str(escape(text or ""))))


def _decimal(value: float) -> str:
    """Two decimals, but none from a thousand up, and three significant digits below 1."""
    if 0 < abs(value) < 1:
        return f"{value:.{min(2 - math.floor(math.log10(abs(value))), 9)}f}"
    return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.2f}"


def _number(write: Callable[..., str]) -> Callable[..., str]:
    def write_or_dash(value: float | None, *context: Any) -> str:
        return "\N{EN DASH}" if value is None else write(value, *context).replace("-", "\N{MINUS SIGN}")

    return write_or_dash


FILTERS: dict[str, Callable[..., Any]] = {
    **{write.__name__: _number(write) for write in (amount, mean, share, chance, lift, points)},
    "day": day,
    "progress": progress,
    "sentence": sentence,
    "words": words,
    "is_rate": is_rate,
}
