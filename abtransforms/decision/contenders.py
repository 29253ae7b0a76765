"""Where each variant stands on each day: whether it is in the running, and what is clear about it."""

import polars as pl

from abtransforms.decision.evidence import LEAST_EVENTS, guardrail_evidence, primary_evidence
from abtransforms.inference.experiments import COMPARISON, EFFECTIVE, Inference
from abtransforms.inference.models import posteriors
from abtransforms.inference.plan import DAY, VARIANT_DAY, attach

LIFT = ("lift", "lift_low", "lift_high")
RULES = ("threshold", "min_units", "min_days", "end", "day_number", "is_last", "is_valid")

is_control, is_running, units = pl.col("is_control"), pl.col("is_running"), pl.col("compared_units")
is_primary, is_guardrail = pl.col("role") == "primary", pl.col("role") == "guardrail"


def contenders(inference: Inference, days: pl.DataFrame) -> pl.DataFrame:
    """One row for each experiment, day and variant that has begun, with its results on the primary metric."""
    results = inference.results.filter(is_primary).select(
        *VARIANT_DAY,
        "metric",
        "goal",
        *EFFECTIVE.values(),
        *LIFT,
        "posterior_mean",
        "p_best",
        "p_beats_control",
        "expected_loss",
        "wait_days",
        pl.col("compared_units", "compared_events").fill_null(0),
    )
    variants = (
        inference.plan.shares.filter(pl.col("has_begun") | is_control)
        .pipe(attach, results, VARIANT_DAY)
        .pipe(attach, days.select(*DAY, *RULES), DAY)
        .with_columns(
            challengers=(~is_control).sum().over(DAY),
            days_of_data=(units > 0).cum_sum().over("experiment", "variant"),
        )
    )
    variants = _with_readiness(_with_running(_with_guardrails(inference, variants)))
    context = variants.select(*VARIANT_DAY, *RULES, "challengers", "p_beats_control", "is_look")
    evidence = primary_evidence(inference.pairs.filter(is_primary).join(context, on=VARIANT_DAY))
    variants = attach(variants, evidence.select(*VARIANT_DAY, "wins", "loses", "days_to_clear"), VARIANT_DAY)
    return _with_ranks(inference, variants.with_columns(pl.col("wins", "loses").fill_null(False)))


def _with_guardrails(inference: Inference, variants: pl.DataFrame) -> pl.DataFrame:
    """Add the first guardrail that a challenger has `harmed`, and the fewest units on any of them."""
    results = inference.results.filter(is_guardrail)
    if results.is_empty():
        return variants.with_columns(harmed=pl.lit(None, pl.String), guardrail_units=pl.lit(None, pl.Int64))
    context = variants.filter(~is_control).select(*VARIANT_DAY, *RULES, "challengers")
    pairs = (
        results.select(*VARIANT_DAY, "metric", "p_beats_control", *LIFT)
        .with_columns(guardrails=pl.len().over(VARIANT_DAY))
        .join(context, on=VARIANT_DAY)
    )
    evidence = guardrail_evidence(inference.pairs.join(pairs, on=[*VARIANT_DAY, "metric"]))
    harms = (
        evidence.filter("harms")
        .sort("z", "metric")
        .unique(VARIANT_DAY, keep="first")
        .select(*VARIANT_DAY, pl.col(LIFT).name.prefix("harm_"), harmed="metric")
    )
    fewest = (
        attach(
            pairs,
            evidence.select(*VARIANT_DAY, "metric", "compared_units", "control_compared_units"),
            [*VARIANT_DAY, "metric"],
        )
        .group_by(VARIANT_DAY)
        .agg(guardrail_units=pl.min_horizontal(units, "control_compared_units").fill_null(0).min())
    )
    return attach(attach(variants, harms, VARIANT_DAY), fewest, VARIANT_DAY)


def _with_running(variants: pl.DataFrame) -> pl.DataFrame:
    is_sound = ~is_control & pl.col("harmed").is_null()
    is_live = is_sound & (pl.col("declared_share") > 0)
    # With no live challenger left, as after a rollback, the paused ones are judged on what they have.
    return variants.with_columns(is_running=is_control | is_live | (is_sound & ~is_live.any().over(DAY)))


def _with_readiness(variants: pl.DataFrame) -> pl.DataFrame:
    """Add whether the day `has_data` enough to go by, and whether it `is_look` at the primary metric."""
    running = variants.filter(is_running).with_columns(is_unknown=pl.col("p_best").is_null())
    days = running.group_by(DAY).agg(
        pl.col("is_unknown").any(),
        fewest_units=units.min(),
        event_rate=(pl.col("compared_events").sum() / units.sum()).fill_nan(0),
    )
    has_data = _is_enough(pl.col("fewest_units")) & ~pl.col("is_unknown")
    is_ready = has_data & (pl.col("is_last") | (pl.col("day_number") >= pl.col("min_days")))
    return attach(variants, days, DAY).with_columns(
        expected_events=pl.col("event_rate") * pl.col("fewest_units"),
        has_own_data=_is_enough(units),
        has_data=has_data,
        is_ready=is_ready,
        is_look=is_ready & pl.col("is_valid") & is_running,
    )


def _is_enough(count: pl.Expr) -> pl.Expr:
    return (count >= pl.col("min_units")) & ((count * pl.col("event_rate")).round(9) >= LEAST_EVENTS)


def _with_ranks(inference: Inference, variants: pl.DataFrame) -> pl.DataFrame:
    """Add `running_p_best` and `running_loss`, which leave out the variants that are out of the running."""
    ranks = {"running_p_best": "p_best", "running_loss": "expected_loss"}
    variants = variants.with_columns(**ranks)
    if variants["is_running"].all():
        return variants
    totals = {effective: name for name, effective in EFFECTIVE.items()}
    narrowed = variants.filter(is_running, ~is_running.all().over(DAY))
    rows = narrowed.select(*COMPARISON, "variant", "is_control", *totals).rename(totals)
    ranked = posteriors(inference.plan.project, rows, COMPARISON, lifts=False)
    return variants.update(ranked.select(*VARIANT_DAY, **ranks), on=VARIANT_DAY)
