"""Tests of units against their planned shares."""

import numpy as np
import polars as pl

from abtransforms.stats.sample_ratio import LIMIT, binomial_p_value, pearson_p_value

STRAYS = 0.01  # the share of units that may still reach a variant whose planned share is 0

units, expected = pl.col("units"), pl.col("expected")


def with_expected(cells: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """Add the units that each `share` promises, out of those in the planned variants of its group."""
    planned = (units * (pl.col("share") > 0)).sum().over(by)
    return cells.with_columns(expected=pl.col("share") * planned)


def split_p_values(cells: pl.DataFrame, by: list[str], sparse_below: float = 5) -> pl.DataFrame:
    """One `p_value` for each group of `by`, from its `units`, `expected` and `share` by period and variant.

    It is Pearson's chi-square, summed over periods. That overstates a surprise among few units, so where a
    variant expects fewer than `sparse_below`, an exact test has to confirm it.
    """
    is_planned, period = pl.col("share") > 0, [*by, "period"]
    cells = cells.with_columns(size=expected.sum().over(period))
    tests = (
        cells.with_columns(
            statistic=pl.when(expected > 0).then((units - expected) ** 2 / expected),
            strays=units * ~is_planned,
            least=pl.when(expected > 0).then(expected),
        )
        .group_by(period)
        .agg(
            pl.col("statistic", "strays", "units").sum(), pl.col("least").min(), cells=pl.col("least").count()
        )
        .with_columns(
            degrees=(pl.col("cells").cast(pl.Int64) - 1).clip(0),
            is_off_plan=pl.col("strays") > STRAYS * units,
        )
        .group_by(by)
        .agg(
            pl.col("statistic", "degrees", "units").sum(), pl.col("least").min(), pl.col("is_off_plan").any()
        )
    )
    pearson = pearson_p_value(tests["statistic"].to_numpy(), tests["degrees"].to_numpy())
    tests = tests.with_columns(p_value=pl.Series(pearson))
    doubtful = tests.filter(pl.col("p_value") < LIMIT, pl.col("least") < sparse_below).select(*by, "degrees")
    if doubtful.height:
        exact = _exact(cells.filter(expected > 0).join(doubtful, on=by), by)
        tests = tests.join(exact, on=by, how="left").with_columns(
            p_value=pl.max_horizontal("p_value", "exact")
        )
    return tests.select(*by, p_value=pl.when("is_off_plan").then(0.0).when(units > 0).then("p_value"))


def split_to_date(cells: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """`split_p_values` for cumulative `units` by period, with the columns of `Plan.period_shares`."""
    cells = with_expected(cells, [*by, "period"])
    if cells["is_adaptive"].any():
        # With a period for every day, a steady bias would drown in the degrees of freedom.
        merged = cells.with_columns(period=pl.when("is_adaptive").then(0).otherwise("period"))
        cells = merged.group_by(*by, "period", "variant").agg(pl.col("units", "expected", "share").sum())
    return split_p_values(cells, by)


def _exact(cells: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """The smallest exact p-value of one variant against the rest, times the number of such tests."""
    size = cells["size"].to_numpy()
    each = binomial_p_value(cells["units"].to_numpy(), np.rint(size), cells["expected"].to_numpy() / size)
    tests = pl.when(pl.col("degrees").first() == 1).then(1).otherwise(pl.len())
    return (
        cells.with_columns(exact=pl.Series(each)).group_by(by).agg((pl.col("exact").min() * tests).clip(0, 1))
    )
