import shlex

import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts


def measure(facts: Facts) -> pl.DataFrame:
    if facts.counts.losses.is_empty():
        return facts.nothing
    # Earlier days do not fail: the loss says nothing of what was decided before it.
    losses = (
        facts.counts.losses.rename({"day": "lost_on"})
        .join(facts.plan.experiments.select("experiment", "newest_day"), on="experiment")
        .with_columns(day=pl.date_ranges("fails_from", "newest_day"))
        .explode("day")
    )
    counted = losses.with_columns(
        value=pl.col("lost_on").n_unique().over("experiment"), status=status(fail=True)
    )
    return worst(counted, "lost_on", "source")


def explain(row: Row) -> str:
    others = f", and {row['value']} days have shrunk in all" if row["value"] > 1 else ""
    return (
        f"the source {row['source']} has {row['rows']:,} rows for {row['lost_on']} where it had "
        f"{row['rows_before']:,}{others}; restore them, or accept the loss with "
        f"`abtransforms run --rebuild {shlex.quote(row['experiment'])}`"
    )


CHECK = Check(
    "source_loss",
    "No source has lost a day's rows since results were published from them.",
    measure,
    explain,
    passed="No source has lost a day.",
    usual=0,
)
