"""How many more days an undecided experiment is likely to need, if its traffic and its effect hold."""

import polars as pl

from abtransforms.decision.evidence import LEAST_EVENTS

HORIZON_DAYS = 365


def days_needed() -> pl.Expr:
    """Until a decision is allowed, if it is too early, and otherwise until the evidence would be clear.

    It never goes past the last day. Without one, it is null where there is no telling or it exceeds a year.
    """
    day, decision, min_units = pl.col("day_number"), pl.col("decision"), pl.col("min_units")
    shortfall = pl.max_horizontal(
        min_units / pl.col("fewest_units"), LEAST_EVENTS / pl.col("expected_events")
    )
    until_data = (
        pl.when(pl.col("days_of_data") > 0)
        .then((shortfall - 1) * pl.col("days_of_data"))
        .when(day <= pl.col("wait_days"))
        .then(pl.col("wait_days") - day + 1)
        .otherwise(float("inf"))
    )
    until_guarded = (min_units / pl.col("guardrail_units") - 1) * pl.col("rival_days_of_data")
    days = (
        pl.when(decision == "too_early")
        .then(pl.max_horizontal(until_data, pl.col("min_days") - day))
        .when(~pl.col("wins"))
        .then("rival_days_to_clear")
        .when(~pl.col("is_guarded"))
        .then(until_guarded)
    )
    foreseen = pl.when(days <= HORIZON_DAYS).then(days.round(9).ceil().clip(1))
    is_open = decision.is_in(["too_early", "keep_running"])
    return pl.when(is_open).then(pl.min_horizontal(foreseen, pl.col("planned_days") - day)).cast(pl.Int64)
