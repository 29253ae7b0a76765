import polars as pl

from abtransforms.checks.base import Check, Row, status, worst
from abtransforms.checks.facts import Facts
from abtransforms.checks.sample_ratio import furthest, mismatch
from abtransforms.inference.plan import DAY, attach
from abtransforms.inference.splits import split_p_values, with_expected
from abtransforms.phrases import counted

BUDGET = 0.003
HALF_SPENT_AFTER_DAYS = 14
SPARSE_BELOW = 200  # this far out in the tail, chi-square needs many units to be right

COHORT = ["experiment", "entered_on"]
STATE = [*COHORT, "day"]


def measure(facts: Facts) -> pl.DataFrame:
    cells = _states(facts)
    days = facts.plan.days.select("experiment", "day_number", "newest_day", entered_on="day")
    tests = split_p_values(cells, STATE, SPARSE_BELOW).rename({"p_value": "value"}).join(days, on=COHORT)
    tests = tests.with_columns(is_off=pl.col("value") < _limit(pl.col("day_number")))
    today = tests.filter(pl.col("day") == pl.col("entered_on")).select(*DAY, "value", status=status())
    if not tests["is_off"].any():
        return today

    until = pl.coalesce(pl.col("day").shift(-1).over(COHORT) - pl.duration(days=1), "newest_day")
    off = tests.sort("day").with_columns(until=until).filter("is_off")
    failed = (
        off.join(furthest(cells.join(off, on=STATE, how="semi"), STATE), on=STATE)
        .with_columns(day=pl.date_ranges("day", "until"))
        .explode("day")
        .with_columns(days_off=pl.len().over(DAY), status=status(fail=True))
    )
    return worst(pl.concat([failed, today], how="diagonal"), "entered_on")


def _limit(day_number: pl.Expr) -> pl.Expr:
    """Each day's part of the budget. The parts add up to it over an endless life."""
    half = HALF_SPENT_AFTER_DAYS
    return BUDGET * half / ((day_number + half - 1) * (day_number + half))


def _states(facts: Facts) -> pl.DataFrame:
    """The units of each day of entry, on that day and again whenever crossovers leave them."""
    changes = facts.counts.cohorts.filter(pl.col("units") != 0)
    changes = changes.group_by(*STATE, "variant").agg(pl.col("units").sum())
    shares = facts.plan.shares.select(
        "experiment", "variant", "period", "share", "is_adaptive", entered_on="day"
    )
    cells = attach(
        changes.select(STATE).unique().join(shares, on=COHORT).sort("day"), changes, [*STATE, "variant"]
    )
    return with_expected(
        cells.with_columns(pl.col("units").fill_null(0).cum_sum().over(*COHORT, "variant")), STATE
    )


def explain(row: Row) -> str:
    later = f", and so it is on {counted(row['days_off'] - 1, 'later day')}" if row["days_off"] > 1 else ""
    change = "correct the weights that were served" if row["is_adaptive"] else "declare it in `allocations`"
    return (
        f"the sample ratio is off among units that entered on {row['entered_on']}, as {mismatch(row)}"
        f"{later}; if the split was changed, {change}, or else mend the assignment and use `exclude_days`"
    )


CHECK = Check(
    "sample_ratio_by_day",
    "The units that entered on each single day are split as planned.",
    measure,
    explain,
    passed="Each day's new units are split as planned.",
)
