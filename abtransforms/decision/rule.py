"""The decision table."""

import polars as pl

from abtransforms.decision.contenders import LIFT, is_control, is_running
from abtransforms.decision.outlook import days_needed
from abtransforms.inference.plan import DAY, attach

NEGLIGIBLE_LOSS = 0.01  # of the control's mean

is_challenger = is_running & ~is_control


def decisions(variants: pl.DataFrame, days: pl.DataFrame) -> pl.DataFrame:
    """One row per experiment and day: the columns of daily_decisions and the facts behind them."""
    for part in _summaries(variants):
        days = attach(days, part, DAY)
    is_last, is_ready = pl.col("is_last"), pl.col("is_ready")
    days = days.with_columns(
        all_harmful=pl.col("harmed").is_not_null() & pl.col("rival").is_null(),
        is_guarded=(pl.col("guardrail_units") >= pl.col("min_units")).fill_null(True),
        is_settled=is_last
        | (pl.col("running_p_best") > pl.col("threshold"))
        | (pl.col("running_loss") < NEGLIGIBLE_LOSS * pl.col("control_mean").abs()),
        threshold_crossed=pl.col("is_valid") & pl.col("has_data") & pl.col("crossed_variant").is_not_null(),
    )
    table = [
        (~pl.col("is_valid"), "invalid"),
        (pl.col("all_harmful"), "keep_control"),
        (~is_ready & ~is_last, "too_early"),
        (is_ready & pl.col("all_lose"), "keep_control"),
        (is_ready & pl.col("wins") & pl.col("is_guarded") & pl.col("is_settled"), "ship"),
        (is_last, "inconclusive"),
        (pl.lit(True), "keep_running"),
    ]
    days = days.with_columns(
        decision=pl.coalesce(pl.when(holds).then(pl.lit(decision)) for holds, decision in table),
        crossed_variant=pl.when("threshold_crossed").then("crossed_variant"),
        leader=pl.when(pl.col("p_best").is_not_null() | pl.col("all_harmful")).then("leader"),
    )
    return days.with_columns(days_needed=days_needed())


def _summaries(variants: pl.DataFrame) -> list[pl.DataFrame]:
    """What the rule and its reason need to know, each from the one variant of the day that it concerns."""
    ranked = variants.sort(-pl.col("running_p_best").round(12), "position", nulls_last=True)
    leader = _first(ranked.filter(is_running)).select(
        *DAY,
        *LIFT,
        "metric",
        "goal",
        "p_best",
        "expected_loss",
        "running_p_best",
        "running_loss",
        "wins",
        "guardrail_units",
        "has_data",
        "is_ready",
        "expected_events",
        "wait_days",
        "challengers",
        leader="variant",
    )
    rival = _first(ranked.filter(is_challenger)).select(
        *DAY, pl.col(*LIFT, "days_of_data", "days_to_clear").name.prefix("rival_"), rival="variant"
    )
    smallest = _first(variants.filter(is_running).sort("compared_units", "position")).select(
        *DAY, "fewest_units", "days_of_data", smallest="variant"
    )
    harmful = _first(variants.drop_nulls("harmed").sort("position")).select(
        *DAY, "harmed", pl.col("^harm_.*$"), harmful="variant"
    )
    return [
        leader,
        rival,
        smallest,
        harmful,
        variants.filter(is_challenger).group_by(DAY).agg(all_lose=pl.col("loses").all(), rivals=pl.len()),
        variants.filter(is_control).select(*DAY, control_mean="posterior_mean"),
        variants.filter(pl.col("p_best") > pl.col("threshold"), "has_own_data").select(
            *DAY, crossed_variant="variant"
        ),
    ]


def _first(variants: pl.DataFrame) -> pl.DataFrame:
    return variants.unique(DAY, keep="first")
