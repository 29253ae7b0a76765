import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import p_value, quoted
from abtransforms.inference.plan import DAY
from abtransforms.stats.sample_ratio import LIMIT


def measure(facts: Facts) -> pl.DataFrame:
    levels = (
        facts.inference.segment_results.select(*DAY, "segment", "level", "srm_p_value").drop_nulls().unique()
    )
    value = (pl.col("srm_p_value") * pl.len().over(DAY)).clip(0, 1)
    rated = levels.with_columns(value=value, status=status(warn=value < LIMIT))
    return worst(rated, "srm_p_value", "segment", "level")


def explain(row: Row) -> str:
    return (
        f"the sample ratio is off where {row['segment']} is {quoted([row['level']])} "
        f"({p_value(row['value'])}); distrust that level's results, and look there for a fault in "
        "assignment or logging"
    )


CHECK = Check(
    "segment_sample_ratio",
    "Units are split as planned within each level of each segment.",
    measure,
    explain,
    passed="Units are split as planned within each level.",
    applies=lambda facts: facts.plan.experiments.filter("has_segments")["experiment"],
)
