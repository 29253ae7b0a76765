import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import TALLIES, Facts
from abtransforms.inference.plan import DAY, attach
from abtransforms.phrases import counted


def measure(facts: Facts) -> pl.DataFrame:
    is_undated, key = pl.col("day").is_null(), ["experiment", "source"]
    is_flawed = is_undated | (pl.col("rows_without_id") > 0)
    census = facts.counts.census.filter(is_flawed).group_by("source", "day").agg(pl.col(TALLIES).sum())
    if census.is_empty():
        return facts.nothing

    read = facts.reads.select(key).unique()
    exposures = facts.exposure_rows.filter(is_flawed).join(read, on=key, how="anti").drop("variant")
    rows = pl.concat([exposures, read.join(census, on="source")], how="diagonal")
    undated = rows.filter(is_undated).group_by(key).agg(undated=pl.col("rows").sum())
    found = (
        attach(facts.so_far(rows, ["source"], "rows_without_id"), undated, key)
        .with_columns(pl.col("undated").fill_null(0))
        .with_columns(lost=pl.col("undated") + pl.col("rows_without_id"))
        .filter(pl.col("lost") > 0)
        .with_columns(value=pl.col("lost").sum().over(DAY), status=status(warn=True))
    )
    return worst(found, -pl.col("lost"), "source")


def explain(row: Row) -> str:
    flaws = {"a unit id": row["rows_without_id"], "a timestamp": row["undated"]}
    listed = " and ".join(f"{counted(rows, 'row')} without {what}" for what, rows in flaws.items() if rows)
    elsewhere = row["value"] - row["lost"]
    others = f" (and other sources {elsewhere:,} such)" if elsewhere else ""
    return (
        f"the source {row['source']} has {listed}{others}, left out; mend the logging, "
        "or drop them with the source's `where` if they are expected"
    )


CHECK = Check(
    "rows_left_out",
    "Every row has a unit id and a timestamp.",
    measure,
    explain,
    passed="Every row has a unit id and a timestamp.",
    usual=0,
    explains_no_data=True,
)
