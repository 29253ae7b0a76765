"""Combining periods: added up as observed, and weighted alike for all variants to be compared."""

import polars as pl

MOMENTS = ("mean", "variance", "paired_mean", "paired_variance", "covariance")

units = pl.col("units")


def add_up(cells: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """The totals that counting would have given if it had known no periods."""
    offset = (pl.col("mean") - (pl.col("total").sum() / units.sum()).over(key)).fill_null(0)
    squares = (pl.col("variance") * (units - 1)).fill_null(0)
    return (
        cells.with_columns(
            squares=squares + units * offset**2,
            cubed_deviations=pl.col("cubed_deviations").fill_null(0)
            + 3 * offset * squares
            + units * offset**3,
        )
        .group_by(key)
        .agg(
            pl.col("units", "total", "squares", "cubed_deviations", "nonzero_units", "paired_total").sum(),
            pl.col("cap").max(),
        )
        .with_columns(variance=pl.when(units > 1).then(pl.col("squares") / (units - 1)))
        .drop("squares")
    )


def side_by_side(cells: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """Each variant over the periods that it shared with the control, or the control with a challenger.

    A challenger that missed some of them gets a second row, marked `is_baseline`, which holds the control
    over that challenger's periods alone.
    """
    period, arm, is_control = [*key, "period"], [*key, "variant"], pl.col("is_control")
    cells = cells.filter(units > 0, pl.col("share") > 0)
    sizes = cells.group_by(period).agg(
        control=pl.when(is_control).then(units).max(), challenger=pl.when(~is_control).then(units).mean()
    )
    # The weight is the precision of the period's difference, which gives the narrowest interval.
    weights = sizes.drop_nulls().select(
        *period, weight=1 / (1 / pl.col("control") + 1 / pl.col("challenger"))
    )
    cells = cells.join(weights, on=period)
    arms = _blend(cells, arm).with_columns(is_baseline=False)
    partial = arms.filter(pl.col("periods") < pl.col("periods").max().over(key)).select(arm)
    shared = cells.join(partial, on=arm, how="semi").select(*period, "variant")
    baselines = _blend(shared.join(cells.filter(is_control).drop("variant"), on=period), arm)
    return pl.concat([arms, baselines.with_columns(is_baseline=True)]).drop("periods")


def anchor(arms: pl.DataFrame, baselines: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """Move challengers that missed some periods onto the level of the control over all of them.

    Each keeps its difference from the control and that difference's variance, so all can be ranked together.
    """
    mean, variance = pl.col("mean"), pl.col("variance")
    noise = variance / units
    control = arms.filter("is_control").select(
        *key, overall_mean=mean, overall_noise=noise, overall_variance=variance
    )
    shifts = baselines.join(control, on=key).select(
        *key,
        "variant",
        "overall_variance",
        shift=pl.col("overall_mean") - mean,
        added_noise=(noise - pl.col("overall_noise")).clip(0),
    )
    total_noise = noise + pl.col("added_noise")
    # At the control's level, a Beta or a Gamma implies the control's variance per unit.
    moved_units = (pl.col("overall_variance") / total_noise).clip(2)
    moved_units = pl.when(moved_units.is_finite()).then(moved_units).otherwise(units)
    return arms.join(shifts, on=[*key, "variant"], how="left").select(
        *key,
        "variant",
        units=moved_units,
        mean=(mean + pl.col("shift").fill_null(0)).clip("lowest", "highest"),
        variance=pl.coalesce(total_noise * moved_units, variance),
    )


def _blend(cells: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """Weighted means, as if from the number of units that would make them as precise (Kish's)."""
    weight, noise = pl.col("weight"), pl.col("noise")
    means = [name for name in MOMENTS if name.endswith("mean")]
    spreads = [name for name in MOMENTS if name not in means]
    return (
        cells.with_columns(noise=weight**2 / units)
        .with_columns(pl.col(means) * weight, pl.col(spreads) * noise, spread_noise=noise * (units > 1))
        .group_by(key)
        .agg(
            pl.col(*MOMENTS, "weight", "noise", "spread_noise", "nonzero_units").sum(),
            compared_units=units.sum(),
            periods=pl.len(),
        )
        .select(
            *key,
            "periods",
            "compared_units",
            "nonzero_units",
            pl.col(means) / weight,
            (pl.col(spreads) / pl.col("spread_noise")).fill_nan(None),
            units=weight**2 / noise,
        )
    )
