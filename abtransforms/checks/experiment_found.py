import polars as pl

from abtransforms.checks.base import Check, Row, status
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import with_nearest
from abtransforms.inference.plan import DAY, attach


def measure(facts: Facts) -> pl.DataFrame:
    firsts = facts.exposure_rows.group_by("experiment").agg(first=pl.col("day").min())
    days = facts.plan.days.select(*DAY, "source", "start", wanted="label")
    missing = attach(days, firsts, "experiment").filter((pl.col("day") < pl.col("first")).fill_null(True))
    if missing.is_empty():
        return facts.nothing
    missing = with_nearest(missing, facts.counts.census.select("source", "day", label="experiment"))
    return missing.with_columns(value=0, status=status(warn=True))


def explain(row: Row) -> str:
    nearest = f" (the nearest labels there: {row['nearest']})" if row["nearest"] else ""
    return (
        f"the source {row['source']} has no exposure to '{row['experiment']}' since {row['start']}{nearest}; "
        "check that the experiment is live, and its name and `start`"
    )


CHECK = Check(
    "experiment_found",
    "The experiment's name occurs among the exposures.",
    measure,
    explain,
    passed="The experiment's name occurs among the exposures.",
    usual=1,
    explains_no_data=True,
)
