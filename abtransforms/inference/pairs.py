"""Each challenger beside the control of the same periods."""

import polars as pl

SIDE = ["units", "mean", "variance", "compared_units", "nonzero_units", "paired_mean", "paired_variance"]


def pair_up(arms: pl.DataFrame, baselines: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """The challengers' rows, with the control's moments under names that begin with `control_`."""
    side = pl.col(SIDE).name.prefix("control_")
    pairs = arms.filter(~pl.col("is_control")).join(arms.filter("is_control").select(*key, side), on=key)
    if baselines.is_empty():
        return pairs
    return pairs.update(baselines.select(*key, "variant", side), on=[*key, "variant"], include_nulls=True)


def z_scores(units: str = "units", mean: str = "mean", variance: str = "variance") -> tuple[pl.Expr, pl.Expr]:
    """The difference from the control in standard errors: under each side's own variance, and under one.

    On skewed data and an unequal split, the first overstates a small variant's losses and the second its
    gains. Either is 0 where there is nothing to go by.
    """
    n, n0 = (pl.col(name).cast(pl.Float64) for name in (units, f"control_{units}"))
    spread, spread0 = pl.col(variance), pl.col(f"control_{variance}")
    difference, noise = pl.col(mean) - pl.col(f"control_{mean}"), 1 / n + 1 / n0
    pooled = ((n - 1) * spread + (n0 - 1) * spread0 + difference**2 / noise) / (n + n0 - 1)
    own_z, pooled_z = difference / (spread / n + spread0 / n0).sqrt(), difference / (pooled * noise).sqrt()
    return own_z.fill_nan(0).fill_null(0), pooled_z.fill_nan(0).fill_null(0)
