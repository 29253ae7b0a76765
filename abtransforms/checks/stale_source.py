from datetime import timedelta

import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import span
from abtransforms.inference.plan import DAY, attach

FAIL_DAYS = 2


def measure(facts: Facts) -> pl.DataFrame:
    plan, day = facts.plan, pl.col("day")
    # After `end`, a source is needed only for as long as a window on it stays open.
    events = attach(facts.reads, plan.metrics, ["experiment", "metric"]).select(
        "experiment", "source", "wait_days"
    )
    sources = pl.concat([plan.experiments.select("experiment", "source"), events], how="diagonal")
    waits = sources.group_by("experiment", "source").agg(pl.col("wait_days").max().fill_null(0))
    empty = (
        plan.days.select(*DAY, "day_number", "end", "is_excluded")
        .join(waits, on="experiment")
        .filter(
            ~pl.col("is_excluded"),
            ((day - pl.col("end")).dt.total_days() <= pl.col("wait_days")).fill_null(True),
        )
        .join(facts.counts.census, on=["source", "day"], how="anti")
        .sort("day")
    )
    if empty.is_empty():
        return facts.nothing
    number, key = pl.col("day_number"), ["experiment", "source"]
    began = pl.when(number.diff().ne_missing(1)).then(number).forward_fill().over(key)
    streaks = empty.with_columns(value=number - began + 1)
    rated = streaks.with_columns(status=status(fail=pl.col("value") >= FAIL_DAYS, warn=True))
    return worst(rated, -pl.col("value"), "source")


def explain(row: Row) -> str:
    days = span(row["day"] - timedelta(row["value"] - 1), row["day"])
    return (
        f"the source {row['source']} has no rows {days}; check the job that loads it, "
        "or list days without traffic in `exclude_days`"
    )


CHECK = Check(
    "stale_source",
    "Every source has rows for the day.",
    measure,
    explain,
    passed="Every source that is needed has rows for this day.",
    usual=0,
)
