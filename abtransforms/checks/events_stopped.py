"""A variant is quiet when far fewer of its units have an event than its past and the others predict."""

from datetime import timedelta
from math import log

import polars as pl

from abtransforms.checks.base import Check, Row, status
from abtransforms.checks.facts import Facts
from abtransforms.checks.wording import span
from abtransforms.inference.plan import DAY, attach
from abtransforms.phrases import counted

QUIET_SHARE = 0.25
LIMIT = 1e-5
SURGE = 1.5  # expect no more than this times its usual day: a surge elsewhere is no stop here
ABSENT_UNITS = 30
OPENING_DAYS = 2  # a longer silence from the start may be the treatment's doing, such as a free trial

SERIES = ["experiment", "metric", "variant"]
GAP = [*SERIES, "day", "first", "last", "own", "others", "expected", "outside", "is_opening"]
own, others, parity, expected = map(pl.col, ("own", "others", "parity", "expected"))


def measure(facts: Facts) -> pl.DataFrame:
    activity = _activity(facts.counts.totals)
    gaps = pl.concat([_quiet_runs(activity), _openings(activity)], how="diagonal")
    gaps = gaps.filter(_surprise() > -log(LIMIT)) if gaps.height else gaps
    gaps = pl.concat([gaps, _absences(activity)], how="diagonal")
    if gaps.is_empty():
        return facts.nothing

    first, last = pl.col("first"), pl.col("last")
    is_long = (last - first).dt.total_days() >= OPENING_DAYS
    is_plausible = pl.col("is_opening") & (is_long | (pl.col("outside") == 0))
    rated = attach(gaps, facts.plan.metrics, ["experiment", "metric"]).with_columns(
        value=own / expected, status=status(fail=(pl.col("role") != "secondary") & ~is_plausible, warn=True)
    )
    # Lost events stay missing from every later total, so the gravest finding so far stands.
    ranked = rated.sort("status", first, -pl.col("day").to_physical(), "metric", "variant").with_row_index(
        "rank"
    )
    gravest = attach(facts.plan.days.select(DAY), ranked.group_by(DAY).agg(pl.col("rank").min()), DAY)
    standing = gravest.with_columns(pl.col("rank").cum_min().forward_fill().over("experiment"))
    return standing.join(ranked.drop(DAY), on="rank")


def _activity(totals: pl.DataFrame) -> pl.DataFrame:
    """By day: a variant's active units, the others', and what it would have at the others' rate."""
    period = ["experiment", "metric", "period", "day"]
    units, active = pl.col("units"), pl.col("active_units")
    return (
        totals.select(
            *SERIES,
            "day",
            "units",
            own=active,
            others=active.sum().over(period) - active,
            rest=units.sum().over(period) - units,
        )
        .filter(units > 0, pl.col("rest") > 0, own + others > 0)
        .with_columns(parity=others * (units / pl.col("rest")))
        .group_by(*SERIES, "day")
        .agg(pl.col("own", "others", "parity").sum().cast(pl.Float64))
        .sort(*SERIES, "day")
        .with_columns(series=pl.struct(SERIES).rle_id())
        .with_columns(
            own_so_far=own.cum_sum().over("series"),
            parity_so_far=parity.cum_sum().over("series"),
            days_so_far=own.cum_count().over("series").cast(pl.Int64),
        )
    )


def _expectation(outside: pl.Expr, outside_parity: pl.Expr, usual: pl.Expr) -> list[pl.Expr]:
    """What a gap should have held, from the active units `outside` it and its `usual` number."""
    relative = parity * outside / outside_parity
    capped = pl.min_horizontal(relative, SURGE * usual)
    return [capped.alias("expected"), (others * capped / relative).alias("others"), outside.alias("outside")]


def _quiet_runs(activity: pl.DataFrame) -> pl.DataFrame:
    before, parity_before = pl.col("own_so_far") - own, pl.col("parity_so_far") - parity
    run = pl.struct("series", pl.col("days_so_far") - pl.int_range(pl.len())).rle_id()
    return (
        activity.filter(before > 0, parity > 0, parity_before > 0)
        .with_columns(_expectation(before, parity_before, before / (pl.col("days_so_far") - 1)))
        # Falling back to the level of the others, as when a bug is fixed, is no stop either.
        .filter(own <= QUIET_SHARE * pl.min_horizontal(expected, parity))
        .with_columns(run=run)
        .with_columns(
            pl.col("own", "others", "expected").cum_sum().over("run"),
            pl.col("outside").first().over("run"),
            first=pl.col("day").first().over("run"),
            last="day",
            is_opening=False,
        )
        .select(GAP)
    )


def _openings(activity: pl.DataFrame) -> pl.DataFrame:
    """Silence from the start, judged on each later day by what has come since."""
    since = pl.col("own_so_far")
    if activity["own_so_far"].min() != 0:
        return activity.clear()
    silences = (
        activity.filter(since == 0)
        .group_by("series")
        .agg(
            pl.col("own", "others", "parity").sum(),
            first=pl.col("day").min(),
            last=pl.col("day").max(),
            days=pl.len(),
        )
    )
    days, parity_since = pl.col("days"), pl.col("parity_so_far") - parity
    return (
        activity.drop("own", "others", "parity")
        .join(silences, on="series")
        .filter(since > 0, parity_since > 0)
        .with_columns(
            *_expectation(since, parity_since, since * days / (pl.col("days_so_far") - days)), is_opening=True
        )
        .select(GAP)
    )


def _absences(activity: pl.DataFrame) -> pl.DataFrame:
    """Silence from the start that has not ended."""
    return (
        activity.filter(pl.col("own_so_far") == 0)
        .with_columns(first=pl.col("day").first().over("series"), last="day", outside=0.0, is_opening=True)
        .with_columns(expected="parity_so_far")
        .filter(expected >= ABSENT_UNITS)
        .select(GAP)
    )


def _surprise() -> pl.Expr:
    """Minus the log of a bound on the p-value: the log likelihood ratio of the gap's 2 x 2 table."""
    outside = pl.col("outside")
    others_outside = outside * others / expected
    cells = [own, others, outside, others_outside]
    margins = [own + others, outside + others_outside, own + outside, others + others_outside]
    return _entropy([*cells, pl.sum_horizontal(cells)]) - _entropy(margins)


def _entropy(counts: list[pl.Expr]) -> pl.Expr:
    return pl.sum_horizontal((count * count.log()).fill_nan(0) for count in counts)


def explain(row: Row) -> str:
    days = span(row["first"] - timedelta(row["wait_days"]), row["last"])
    verb = "were missing" if row["is_opening"] else "stopped"
    return (
        f"the events of {row['metric']} {verb} in {row['variant']} {days}, with "
        f"{counted(row['own'], 'unit')} active where about {row['expected']:,.0f} were expected; "
        "restore the events, or list the days in `exclude_days`"
    )


CHECK = Check(
    "events_stopped",
    "No metric's events have stopped in one variant while they went on in the others.",
    measure,
    explain,
    passed="Events have kept coming in every variant alike.",
)
