import polars as pl

from abtransforms.checks.base import Check, Row, status
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import p_value
from abtransforms.inference.plan import DAY, VARIANT_DAY, attach
from abtransforms.inference.splits import split_to_date, with_expected
from abtransforms.stats.sample_ratio import LIMIT


def measure(facts: Facts) -> pl.DataFrame:
    tests = split_to_date(facts.enrolment, DAY).rename({"p_value": "value"})
    failed = tests.filter(pl.col("value") < LIMIT)
    if failed.height:
        cells = with_expected(facts.enrolment.join(failed, on="experiment", how="semi"), [*DAY, "period"])
        summed = cells.group_by(VARIANT_DAY).agg(
            pl.col("units", "expected").sum(), pl.col("is_adaptive").any()
        )
        tests = attach(attach(tests, furthest(summed, DAY), DAY), _onsets(summed, failed), "experiment")
    return tests.with_columns(status=status(fail=pl.col("value") < LIMIT))


def _onsets(summed: pl.DataFrame, failed: pl.DataFrame) -> pl.DataFrame:
    """The likeliest day of a change: the one since which the split was furthest off when it first failed."""
    first = failed.group_by("experiment").agg(first=pl.col("day").min())
    units, expected = (
        (pl.col(name).last() - pl.col(name).shift(fill_value=0)).over("experiment", "variant")
        for name in ("units", "expected")
    )
    return (
        summed.join(first, on="experiment")
        .filter(pl.col("day") <= pl.col("first"))
        .sort("day")
        .with_columns(distance=((units - expected) ** 2 / expected.clip(1)).round(6))
        .group_by(DAY)
        .agg(pl.col("distance").sum())
        .sort("distance", "day")
        .unique("experiment", keep="last")
        .select("experiment", onset="day")
    )


def furthest(cells: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """In each group, the variant whose units are furthest from those expected, with the group's `size`."""
    distance = ((pl.col("units") - pl.col("expected")) ** 2 / pl.col("expected")).fill_nan(0).round(6)
    ranked = cells.with_columns(size=pl.col("units").sum().over(by)).sort(-distance, "units", "variant")
    return ranked.unique(by, keep="first").select(*by, "variant", "units", "expected", "size", "is_adaptive")


def mismatch(row: Row) -> str:
    """Words for a row of `furthest` that has the test's `value`."""
    return (
        f"{row['variant']} has {row['units']:,} of {row['size']:,} units ({row['units'] / row['size']:.1%}) "
        f"where {row['expected'] / row['size']:.1%} were planned ({p_value(row['value'])})"
    )


def explain(row: Row) -> str:
    plan = "the weights that were served" if row["is_adaptive"] else "`variants` and `allocations`"
    return (
        f"the sample ratio has been off since about {row['onset']}, and {mismatch(row)}; "
        f"find where units are lost, or correct {plan}"
    )


CHECK = Check(
    "sample_ratio",
    "Units are split between the variants as planned.",
    measure,
    explain,
    passed="Units are split as planned.",
)
