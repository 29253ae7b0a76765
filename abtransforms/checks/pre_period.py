import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import p_value
from abtransforms.inference.pairs import z_scores
from abtransforms.inference.plan import DAY
from abtransforms.stats.sample_ratio import LIMIT, pearson_p_value

LEAST_UNITS = 30


def measure(facts: Facts) -> pl.DataFrame:
    _, z = z_scores("compared_units", "paired_mean", "paired_variance")
    fewest = pl.min_horizontal("compared_units", "control_compared_units")
    pairs = facts.inference.pairs.filter("is_cuped", fewest >= LEAST_UNITS)
    tests = worst(
        pairs.with_columns(statistic=z**2, tests=pl.len().over(DAY)),
        -pl.col("statistic"),
        "metric",
        "variant",
    )
    each = pl.lit(pl.Series(pearson_p_value(tests["statistic"].to_numpy(), 1)))
    value = (each * pl.col("tests")).clip(0, 1)
    return tests.with_columns(value=value, status=status(warn=value < LIMIT))


def explain(row: Row) -> str:
    return (
        f"before exposure, {row['metric']} already differed, at {row['paired_mean']:.4g} in {row['variant']} "
        f"against {row['control_paired_mean']:.4g} in the control ({p_value(row['value'])}); CUPED corrects "
        "for it, but check that assignment is random and that exposures are logged before the variant acts"
    )


CHECK = Check(
    "pre_period",
    "CUPED metrics were alike in every variant before exposure.",
    measure,
    explain,
    passed="The variants were alike before exposure.",
    applies=lambda facts: facts.experiments_with("is_cuped"),
)
