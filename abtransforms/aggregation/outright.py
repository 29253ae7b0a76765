"""Which days cannot be added up from changes, and must be counted from every unit's value."""

from datetime import date

import polars as pl

from abtransforms.aggregation.grid import CELL, cell_days, metrics_of
from abtransforms.aggregation.sums import ENGINE, accumulate
from abtransforms.config import Project
from abtransforms.schemas.changes import Changes

# A double holds 16 digits. If a variance is what remains after five have cancelled, more than nine are right.
MOST_CANCELLATION = 1e5
EXACT_INTEGERS = 2.0**53


def days_to_count_outright(project: Project, changes: Changes, through: date) -> pl.DataFrame:
    """Each `experiment`, `metric` and `day` with a percentile cap, or whose sums have cancelled too far.

    A percentile moves with any unit, and then the capped value of every other moves too.
    Sums cancel when values are large and alike, or when a huge one has been counted and then taken back.
    """
    # Counts add up exactly, unless they outgrow a double's integers.
    is_at_risk = (
        pl.col("has_percentile") | pl.col("sums_value") | pl.lit(changes.values["xx"].sum() >= EXACT_INTEGERS)
    )
    metrics = metrics_of(project).filter(is_at_risk)
    grid = cell_days(project, through).lazy().join(metrics.lazy(), on="experiment", maintain_order="left")
    changes = changes._replace(values=changes.values.join(metrics, on=["experiment", "metric"], how="semi"))
    sums = accumulate(grid, changes._replace(snapshots=None))
    blurred = (pl.col("nonzero_units") > 0) & _has_cancelled("x") | pl.col("is_paired") & _has_cancelled("y")
    return (
        sums.filter(pl.col("has_percentile") | blurred)
        .select("experiment", "metric", "day")
        .unique()
        .collect(engine=ENGINE)
    )


def _has_cancelled(term: str) -> pl.Expr:
    units, total, squares = pl.col("units"), pl.col(term), pl.col(term * 2)
    largest = squares.cum_max().over(*CELL, "metric")
    remainder = pl.when(units > 1).then(squares - total * total / units).otherwise(squares)
    is_rounded = pl.col("sums_value") | (largest >= EXACT_INTEGERS)
    return is_rounded & (units > 0) & (largest > MOST_CANCELLATION * remainder)
