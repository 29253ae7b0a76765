import shlex

import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts


def measure(facts: Facts) -> pl.DataFrame:
    if facts.counts.losses.is_empty():
        return facts.nothing
    # Only the newest day fails: the loss is news of this run, and says nothing of what was decided before.
    newest = facts.plan.experiments.select("experiment", day="newest_day")
    losses = facts.counts.losses.rename({"day": "lost_on"}).join(newest, on="experiment")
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
