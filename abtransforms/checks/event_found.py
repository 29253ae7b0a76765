import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import with_nearest
from abtransforms.inference.plan import DAY, attach


def measure(facts: Facts) -> pl.DataFrame:
    census = facts.counts.census.select("source", "day", label="event").drop_nulls().unique()
    reads = facts.reads.drop_nulls("event").with_row_index("order").rename({"event": "wanted"})
    starts = facts.plan.experiments.select("experiment", "start")
    firsts = (
        reads.join(starts, on="experiment")
        .join(census, left_on=["source", "wanted"], right_on=["source", "label"])
        .filter(pl.col("day") >= pl.col("start"))
        .group_by("order")
        .agg(first=pl.col("day").min())
    )
    days = attach(reads, firsts, "order").join(facts.plan.days.select(*DAY, "start"), on="experiment")
    missing = days.filter((pl.col("day") < pl.col("first")).fill_null(True))
    if missing.is_empty():
        return facts.nothing
    missing = missing.with_columns(value=pl.col("wanted").n_unique().over(DAY), status=status(warn=True))
    return with_nearest(worst(missing, "order"), census)


def explain(row: Row) -> str:
    nearest = f" (the nearest names there: {row['nearest']})" if row["nearest"] else ""
    others = f", as for {row['value'] - 1} more" if row["value"] > 1 else ""
    return (
        f"the source {row['source']} has no event '{row['wanted']}' for {row['metric']} since "
        f"{row['start']}{nearest}{others}; check the `event` and its tracking"
    )


CHECK = Check(
    "event_found",
    "Every metric's event occurs in its source.",
    measure,
    explain,
    passed="Every metric's event occurs in its source.",
    usual=0,
    explains_no_data=True,
)
