import polars as pl

from abtransforms.checks.base import Check, Row, status
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import MAX_LABELS, quoted
from abtransforms.config.base import label
from abtransforms.inference.plan import DAY, VARIANT_DAY, attach
from abtransforms.phrases import counted

# While a planned variant has no units, so many undeclared rows say that it is misnamed.
FAIL_SHARE, FAIL_ROWS = 0.01, 10


def measure(facts: Facts) -> pl.DataFrame:
    declared = facts.plan.allocations.select("experiment", "variant").unique()
    declared = declared.with_columns(variant=pl.Series(map(label, declared["variant"]), dtype=pl.String))
    rows = facts.exposure_rows.drop_nulls("day")
    strange = rows.join(declared, on=["experiment", "variant"], how="anti")
    if strange.is_empty():
        return facts.nothing

    named = (
        strange.sort("day", -pl.col("rows"), "variant")
        .unique(["experiment", "variant"], keep="first", maintain_order=True)
        .group_by("experiment", maintain_order=True)
        .head(MAX_LABELS + 1)
    )
    labels = (
        facts.so_far(named, ["variant"], "rows")
        .filter(pl.col("rows") > 0)
        .group_by(DAY)
        .agg(labels=pl.col("variant").sort())
    )
    units = facts.enrolment.group_by(VARIANT_DAY).agg(pl.col("units", "crossovers", "share").sum())
    absent = units.filter(pl.col("share") > 0, pl.col("units") + pl.col("crossovers") == 0)
    found = (
        facts.so_far(strange, [], "rows")
        .rename({"rows": "value"})
        .join(labels, on=DAY)
        .join(facts.so_far(rows, [], "rows"), on=DAY)
        .pipe(attach, absent.group_by(DAY).agg(absent=pl.col("variant").sort()), DAY)
    )
    many = (FAIL_SHARE * pl.col("rows")).clip(FAIL_ROWS).clip(upper_bound="rows")
    is_misnamed = pl.col("absent").is_not_null() & (pl.col("value") >= many)
    return found.with_columns(status=status(fail=is_misnamed, warn=True))


def explain(row: Row) -> str:
    found = f"the data has {counted(row['value'], 'exposure')} to the undeclared {quoted(row['labels'])}"
    if row["status"] == "fail":
        return f"{found} and none to {quoted(row['absent'])}; name the `variants` as the data does"
    return f"{found}, left out; declare in `variants` any that belong to the experiment"


CHECK = Check(
    "undeclared_variants",
    "Every exposure is to a declared variant.",
    measure,
    explain,
    passed="Every exposure is to a declared variant.",
    usual=0,
)
