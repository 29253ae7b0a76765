import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts

WARN_SHARE = 0.5
LEAST_EVENTS = 10  # among fewer, one of them is bound to stand out


def measure(facts: Facts) -> pl.DataFrame:
    squares = pl.col("variance") * (pl.col("units") - 1)
    # No unit's value is kept, but the largest deviation is at least |sum of cubes| / sum of squares.
    deviation = pl.col("cubed_deviations") / squares
    share = (deviation**2 / squares).clip(0, 1)
    rows = facts.inference.results.filter(
        "is_unbounded", squares > 0, pl.col("nonzero_units") >= LEAST_EVENTS
    )
    rated = rows.select(
        "experiment",
        "day",
        "metric",
        "variant",
        extreme=pl.col("total") / pl.col("units") + deviation,
        value=share,
        status=status(warn=share >= WARN_SHARE),
    )
    return worst(rated, -pl.col("value"), "metric", "variant")


def explain(row: Row) -> str:
    return (
        f"one unit in {row['variant']}, with a value of about {row['extreme']:,.0f} or beyond, makes at "
        f"least {row['value']:.0%} of the variance of {row['metric']}; drop it with a `where` if it is "
        "a bot or a test, or give the metric a `cap`"
    )


CHECK = Check(
    "dominant_unit",
    "No single unit dominates a metric.",
    measure,
    explain,
    passed="No single unit dominates a metric.",
    applies=lambda facts: facts.experiments_with("is_unbounded"),
)
