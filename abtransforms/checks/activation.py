import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import p_value
from abtransforms.inference.plan import DAY
from abtransforms.stats.sample_ratio import LIMIT, pearson_p_value

FAIL_LIMIT = LIMIT / 10  # the sample ratio already takes most of the false alarms that can be afforded
LEAST_VARIANCE = 5


def applies(facts: Facts) -> pl.Series:
    return facts.plan.experiments.filter("has_activation")["experiment"]


def measure(facts: Facts) -> pl.DataFrame:
    units, activated, period = pl.col("units"), pl.col("activated"), [*DAY, "period"]
    rate = activated.sum().over(period) / units.sum().over(period)
    variants = (
        facts.enrolment.filter(pl.col("experiment").is_in(applies(facts).implode()), units > 0)
        .with_columns(expected=units * rate, variance=units * rate * (1 - rate))
        .group_by(*DAY, "variant")
        .agg(pl.col("units", "activated", "expected", "variance").sum())
        .filter(pl.col("variance") >= LEAST_VARIANCE)
        .with_columns(distance=((activated - pl.col("expected")) ** 2 / pl.col("variance")).round(9))
        .with_columns(
            statistic=pl.col("distance").sum().over(DAY), degrees=pl.len().over(DAY).cast(pl.Int64) - 1
        )
    )
    tests = worst(variants, -pl.col("distance"), "variant")
    value = pl.lit(pl.Series(pearson_p_value(tests["statistic"].to_numpy(), tests["degrees"].to_numpy())))
    return tests.with_columns(value=value, status=status(fail=value < FAIL_LIMIT, warn=value < LIMIT))


def explain(row: Row) -> str:
    own, overall = row["activated"] / row["units"], row["expected"] / row["units"]
    return (
        f"activation differs between the variants, as {own:.1%} of units reach it in {row['variant']} "
        f"against {overall:.1%} in all ({p_value(row['value'])}), so unlike units are compared; "
        "choose an `activation` event that the variants cannot affect"
    )


CHECK = Check(
    "activation",
    "Units reach the activation event equally often in every variant.",
    measure,
    explain,
    passed="Units reach the activation event equally often in every variant.",
    applies=applies,
)
