import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts

UNITS_PER_SQUARED_SKEW = 25  # Cochran's rule for a mean's interval to hold
LEAST_EVENTS = 10


def measure(facts: Facts) -> pl.DataFrame:
    units, comparison = pl.col("units"), ["experiment", "metric", "day"]
    # The skew is taken over all variants, since a small one has seldom met its own tail.
    metrics = (
        facts.inference.results.filter("is_unbounded", pl.col("variance").is_not_null())
        .with_columns(squares=pl.col("variance") * (units - 1))
        .group_by(comparison)
        .agg(pl.col("units", "squares", "cubed_deviations", "nonzero_units").sum(), fewest=units.min())
        .filter(pl.col("squares") > 0, pl.col("nonzero_units") >= LEAST_EVENTS)
        .with_columns(
            skew=pl.col("cubed_deviations") / pl.col("squares") * (units / pl.col("squares")).sqrt()
        )
        .with_columns(needed=UNITS_PER_SQUARED_SKEW * pl.col("skew") ** 2)
    )
    value = pl.col("needed") / pl.col("fewest")
    return worst(metrics.with_columns(value=value, status=status(warn=value > 1)), -pl.col("value"), "metric")


def explain(row: Row) -> str:
    return (
        f"the smallest variant has {row['fewest']:,} units, but with a skew of {row['skew']:.1f}, "
        f"{row['metric']} needs about {row['needed']:,.0f} for its intervals to hold; wait for more, "
        "even out the split, or give the metric a `cap`"
    )


CHECK = Check(
    "skew",
    "Every variant has enough units for the skew of its metrics.",
    measure,
    explain,
    passed="Every variant has enough units for the skew seen so far.",
    applies=lambda facts: facts.experiments_with("is_unbounded"),
)
