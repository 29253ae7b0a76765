import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts
from abtransforms.phrases import counted


def measure(facts: Facts) -> pl.DataFrame:
    census = facts.counts.census.filter(pl.col("unusable_values") > 0).drop("experiment")
    if census.is_empty():
        return facts.nothing
    event = pl.col("event")
    rows = facts.reads.filter("sums_value").join(census, on="source", suffix="_found")
    own = rows.filter(event.is_null() | (event == pl.col("event_found")))
    found = facts.so_far(own, ["metric", "source"], "unusable_values").rename({"unusable_values": "value"})
    return worst(found, -pl.col("value"), "metric").with_columns(status=status(warn=pl.col("value") > 0))


def explain(row: Row) -> str:
    return (
        f"the source {row['source']} has {counted(row['value'], 'event')} of {row['metric']} with an "
        "infinite or absurdly large value, counted as 0; mend the values, or drop them with a `where`"
    )


CHECK = Check(
    "unusable_values",
    "No value that a metric sums is infinite.",
    measure,
    explain,
    passed="No value is infinite.",
    usual=0,
    applies=lambda facts: facts.reads.filter("sums_value")["experiment"],
)
