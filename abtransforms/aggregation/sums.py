"""Cumulative sums of the powers of units' values, which add up across days, and across levels."""

from collections.abc import Sequence
from typing import Final

import polars as pl

from abtransforms.aggregation.grid import CELL
from abtransforms.schemas.changes import Changes

ENGINE: Final = "in-memory"  # twice as fast as streaming at running sums over many small groups
POWERS = ["x", "xx", "xxx", "y", "yy", "xy"]
ADDITIVE = [*POWERS, "units", "summed_units", "nonzero_units", "active_units"]


def running(
    grid: pl.LazyFrame, changes: pl.LazyFrame, keys: Sequence[str], columns: Sequence[str]
) -> pl.LazyFrame:
    """`grid` with the sums of `columns` up to each day. Its days are in order within each key."""
    daily = changes.group_by(*keys, "day").agg(pl.col(columns).sum())
    return grid.join(daily, on=[*keys, "day"], how="left", maintain_order="left").with_columns(
        pl.col(columns).fill_null(0).cum_sum().over(keys)
    )


def accumulate(grid: pl.LazyFrame, changes: Changes, by: Sequence[str] = ()) -> pl.LazyFrame:
    """`grid`, which has each cell's metrics, levels `by` and days, with the ADDITIVE columns.

    The POWERS are of distances from `x_centre` and `y_centre`, over `summed_units`. Other units are 0.
    """
    keys = [*CELL, *by, "metric"]
    values = _with_pair(changes.values.lazy()).with_columns(
        pl.col(*POWERS, "nonzero_units") * pl.col("sign"),
        active_units=pl.col("nonzero_units") * (pl.col("sign") > 0),
    )
    units = changes.units.lazy().join(
        grid.select("experiment", "metric", "wait").unique(), on=["experiment", "wait"]
    )
    both = pl.concat([values, units], how="diagonal_relaxed")
    sums = running(grid, both, keys, [*POWERS, "units", "nonzero_units", "active_units"]).with_columns(
        # Unlike the rest, this one is wanted for each day alone.
        active_units=pl.col("active_units") - pl.col("active_units").shift(fill_value=0).over(keys),
        summed_units=pl.col("units"),
    )
    if changes.snapshots is None:
        return sums.with_columns(x_centre=0.0, y_centre=0.0, cap="fixed_cap")
    return _overlay(sums, _with_pair(changes.snapshots.lazy()), keys)


def _overlay(sums: pl.LazyFrame, snapshots: pl.LazyFrame, keys: Sequence[str]) -> pl.LazyFrame:
    """Put the days that were counted outright in place of the sums of changes."""
    replaced = [name for name in ADDITIVE if name != "units"]
    cell_day, metric_day = [*CELL, "metric", "day"], ["experiment", "metric", "day"]
    outright = snapshots.group_by(*keys, "day").agg(pl.col(replaced).sum())
    centres = snapshots.group_by(cell_day).agg(pl.col("x_centre", "y_centre").max())
    caps = snapshots.group_by(metric_day).agg(pl.col("cap").max(), is_outright=True)
    return (
        sums.join(outright, on=[*keys, "day"], how="left", suffix="_outright")
        .join(centres, on=cell_day, how="left")
        .join(caps, on=metric_day, how="left")
        .with_columns(
            *(
                pl.when("is_outright")
                .then(pl.col(f"{name}_outright").fill_null(0))
                .otherwise(name)
                .alias(name)
                for name in replaced
            ),
            pl.col("x_centre", "y_centre").fill_null(0),
            cap=pl.coalesce("cap", "fixed_cap"),
        )
    )


def _with_pair(frame: pl.LazyFrame) -> pl.LazyFrame:
    """The SQL leaves y out when no metric is paired."""
    present = frame.collect_schema()
    return frame.with_columns(
        pl.lit(0.0).alias(name) for name in ("y", "yy", "xy", "y_centre") if name not in present
    )


def moments(sums: pl.LazyFrame) -> pl.LazyFrame:
    """Turn the sums into the columns of schemas.counts.MOMENTS."""
    n, zeros = pl.col("units"), pl.col("units") - pl.col("summed_units")
    cx, cy = pl.col("x_centre"), pl.col("y_centre")
    # Values that came and went leave rounding behind, which must not pass for a total.
    has_x, has_y = pl.col("nonzero_units") > 0, n > 0
    total = pl.when(has_x).then(pl.col("x") + pl.col("summed_units") * cx).otherwise(0.0)
    paired_total = pl.when(has_y).then(pl.col("y") + pl.col("summed_units") * cy).otherwise(0.0)
    x, xx, xxx = (pl.col("x" * power) + zeros * (-cx) ** power for power in (1, 2, 3))
    y, yy = (pl.col("y" * power) + zeros * (-cy) ** power for power in (1, 2))
    xy = pl.col("xy") + zeros * cx * cy

    def per_degree(deviations: pl.Expr, exists: pl.Expr) -> pl.Expr:
        return pl.when(n > 1).then(pl.when(exists).then(deviations / (n - 1)).otherwise(0.0))

    x_varies, y_varies = has_x & (xx - x * (x / n) > 1e-14 * xx), yy - y * (y / n) > 1e-14 * yy
    return sums.with_columns(
        total=total,
        variance=per_degree(xx - x * (x / n), x_varies),
        cubed_deviations=pl.when(x_varies).then(xxx - 3 * xx * (x / n) + 2 * x * (x / n) ** 2).otherwise(0.0),
        paired_total=pl.when("is_paired").then(paired_total),
        paired_variance=pl.when("is_paired").then(per_degree(yy - y * (y / n), y_varies)),
        covariance=pl.when("is_paired").then(per_degree(xy - x * (y / n), x_varies & y_varies)),
    )
