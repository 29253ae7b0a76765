"""CUPED and ratios. Both replace a unit's value by (value - slope * (paired - centre)) / scale."""

import polars as pl

MIN_CUPED_DEGREES = 20  # a slope fitted to fewer units would explain their noise
LEAST_VARIANCE_LEFT = 1e-6
ROUNDING = 1e-12

units, mean, variance = pl.col("units"), pl.col("mean"), pl.col("variance")
paired_mean, paired_variance = pl.col("paired_mean"), pl.col("paired_variance")


def cuped_coefficients(cells: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """One slope for each comparison, pooled within its variants and periods, and the covariate's mean."""
    degrees = (units - 1).clip(0)
    slope = (degrees * pl.col("covariance")).sum() / (degrees * paired_variance).sum()
    return cells.group_by(key).agg(
        slope=pl.when(slope.is_finite(), degrees.sum() >= MIN_CUPED_DEGREES).then(slope).otherwise(0),
        centre=pl.col("paired_total").sum() / units.sum(),
    )


def adjust(arms: pl.DataFrame) -> pl.DataFrame:
    """Replace `units`, `mean` and `variance` by those of the adjusted value, for metrics with a pair."""
    is_ratio, is_cuped = pl.col("is_ratio"), pl.col("is_cuped") & (units > 0)
    slope, scale, left = pl.col("slope"), pl.col("scale"), pl.col("left")
    denominator = pl.when(paired_mean != 0).then(paired_mean)
    residual = variance - 2 * slope * pl.col("covariance") + slope**2 * paired_variance
    # Beta and Gamma posteriors take their width from the units, so CUPED's gain is given as more units.
    gain = pl.when(is_cuped, variance > 0).then(1 / (left / variance).clip(LEAST_VARIANCE_LEFT)).otherwise(1)
    adjusted_mean = (mean - slope * (paired_mean - pl.col("centre"))) / scale
    return (
        arms.with_columns(
            slope=pl.when(is_ratio).then(mean / denominator).when(is_cuped).then(slope),
            centre=pl.when(is_ratio).then(paired_mean).otherwise("centre"),
            scale=pl.when(is_ratio).then(denominator).otherwise(1),
        )
        .with_columns(left=residual * (residual > ROUNDING * variance) / scale**2)
        .with_columns(
            units=pl.when(scale.is_null()).then(0).otherwise(units * gain),
            mean=pl.when(is_ratio | is_cuped).then(adjusted_mean.clip("lowest", "highest")).otherwise(mean),
            variance=pl.when(is_ratio | (is_cuped & (variance == 0))).then(left).otherwise(variance),
            variance_removed=pl.when(is_cuped, variance > 0).then(1 - 1 / gain),
        )
    )
