"""How numbers and labels from the data are written into sentences."""

import difflib
from collections.abc import Iterable
from datetime import date

import polars as pl

MAX_LABELS = 5
MAX_LABEL_LENGTH = 40
MAX_CANDIDATES = 200  # comparing texts is slow, and a mismapped column may hold a label for every row


def p_value(value: float) -> str:
    return f"p = {value:.2g}" if value > 1e-300 else "p < 1e-300"


def span(first: date, last: date) -> str:
    return f"on {first}" if first == last else f"from {first} to {last}"


def quoted(labels: Iterable[str]) -> str:
    """Labels from the data: few, short and on one line."""
    shown = [
        repr(text if len(text) <= MAX_LABEL_LENGTH else text[:MAX_LABEL_LENGTH] + "…") for text in labels
    ]
    return ", ".join(shown[:MAX_LABELS]) + (" and more" if len(shown) > MAX_LABELS else "")


def with_nearest(missing: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """Add the labels `nearest` to each `wanted` one, among those `found` in its source by that day."""
    firsts = (
        found.drop_nulls(["label", "day"])
        .group_by("source", "label")
        .agg(since=pl.col("day").min())
        .sort("since", "label")
        .group_by("source", maintain_order=True)
        .head(MAX_CANDIDATES)
        .rows_by_key("source")
    )
    ranked = {
        (source, wanted): sorted(firsts.get(source, []), key=lambda first: -_likeness(wanted, first[0]))
        for source, wanted in missing.select("source", "wanted").unique().iter_rows()
    }
    nearest = [
        quoted([text for text, since in ranked[source, wanted] if since <= day and text != wanted][:3])
        for source, wanted, day in missing.select("source", "wanted", "day").iter_rows()
    ]
    return missing.with_columns(nearest=pl.Series(nearest, dtype=pl.String))


def _likeness(wanted: str, text: str) -> float:
    return difflib.SequenceMatcher(None, text[: 2 * MAX_LABEL_LENGTH], wanted).ratio()
