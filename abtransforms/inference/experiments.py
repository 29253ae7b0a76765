"""From the totals of experiments to their results: combine the periods, adjust, and take posteriors."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from abtransforms.config import Project
from abtransforms.inference.adjustments import adjust, cuped_coefficients
from abtransforms.inference.models import memo, posteriors
from abtransforms.inference.pairs import pair_up
from abtransforms.inference.periods import MOMENTS, add_up, anchor, side_by_side
from abtransforms.inference.plan import VARIANT_DAY, Plan, attach
from abtransforms.inference.splits import split_to_date
from abtransforms.schemas.counts import Counts
from abtransforms.schemas.results import SEGMENT_RESULTS

COMPARISON = ["experiment", "metric", "day"]
AGAINST_CONTROL = ["p_beats_control", "lift", "lift_low", "lift_high"]
EFFECTIVE = {name: f"effective_{name}" for name in ("units", "total", "variance")}

units, mean = pl.col("units"), pl.col("mean")


@dataclass(frozen=True)
class Inference:
    """`results` holds daily_results' columns, the metric's traits and the totals that the posterior saw.

    `pairs` has a row for each challenger that is compared, with its adjusted moments and the control's.
    `memos` spare the next call the posteriors of the days that have not changed.
    """

    results: pl.DataFrame
    segment_results: pl.DataFrame
    pairs: pl.DataFrame
    plan: Plan
    memos: Mapping[str, pl.DataFrame]


def infer(
    project: Project, counts: Counts, *, lifts: bool = True, memos: Mapping[str, pl.DataFrame] | None = None
) -> Inference:
    """The results of every experiment, metric and day. `lifts=False` leaves the costly lifts null."""
    plan, known, kept = Plan(project, counts), memos or {}, {}
    results, pairs, kept["results"] = _compare(plan, counts.totals, COMPARISON, lifts, known.get("results"))
    if counts.segment_totals.is_empty():
        return Inference(results, SEGMENT_RESULTS.empty(), pairs, plan, kept)
    key = [*COMPARISON, "segment", "level"]
    segments, _, kept["segments"] = _compare(plan, counts.segment_totals, key, lifts, known.get("segments"))
    level = ["experiment", "segment", "level", "day"]
    cells = counts.segment_units.join(plan.period_shares, on=["experiment", "period", "variant"])
    splits = split_to_date(cells, level).rename({"p_value": "srm_p_value"})
    return Inference(results, attach(segments, splits, level), pairs, plan, kept)


def _compare(
    plan: Plan, totals: pl.DataFrame, key: list[str], lifts: bool, known: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    arm = [*key, "variant"]
    cells = totals.with_columns(
        mean=pl.when(units > 0).then(pl.col("total") / units),
        paired_mean=pl.when(units > 0).then(pl.col("paired_total") / units),
    )
    observed, arms = _combine(plan, cells, key)
    arms = _described(plan, arms).with_columns(variance_removed=pl.lit(None, pl.Float64))
    if (plan.metrics["is_cuped"] | plan.metrics["is_ratio"]).any():
        arms = adjust(attach(arms, cuped_coefficients(cells, key), key))
    arms, baselines = arms.filter(~pl.col("is_baseline")), arms.filter("is_baseline")

    effective = _with_total(anchor(arms, baselines, key) if baselines.height else arms)
    counted = arms.select(*arm, "compared_units", "variance_removed", compared_events="nonzero_units")
    rows = attach(
        attach(_described(plan, observed.select(arm)), effective.select(*arm, *EFFECTIVE), arm), counted, arm
    )
    computed = posteriors(plan.project, rows, key, lifts, known)
    results = computed.rename(EFFECTIVE)
    if baselines.height:
        results = results.update(
            _against_baselines(plan, arms, baselines, key, lifts), on=arm, include_nulls=True
        )

    denominator = pl.when("is_ratio").then("paired_total").otherwise(units)
    results = attach(results, observed, arm).with_columns(
        mean=pl.when(denominator != 0).then(pl.col("total") / denominator),
        denominator_total=pl.when("is_ratio").then("paired_total"),
    )
    return results, pair_up(arms, baselines, key), memo(computed, key)


def _combine(plan: Plan, cells: pl.DataFrame, key: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row per variant: its totals as observed, and the moments of its units that can be compared."""
    arm = [*key, "variant"]
    cells = attach(cells, plan.period_shares, ["experiment", "period", "variant"])
    changed = plan.shares.filter(pl.col("period") > 0).select("experiment", "day").unique()
    plain = cells.join(changed, on=["experiment", "day"], how="anti")
    observed = plain.select(
        *arm, "units", "total", "variance", "cubed_deviations", "nonzero_units", "paired_total", "cap"
    )
    arms = plain.filter(pl.col("share") > 0).select(
        *arm, *MOMENTS, "nonzero_units", units.cast(pl.Float64), compared_units="units", is_baseline=False
    )
    if changed.is_empty():
        return observed, arms
    staged = cells.join(changed, on=["experiment", "day"], how="semi")
    return (
        pl.concat([observed, add_up(staged, arm)], how="diagonal"),
        pl.concat([arms, side_by_side(staged, key)], how="diagonal"),
    )


def _described(plan: Plan, frame: pl.DataFrame) -> pl.DataFrame:
    variants = plan.shares.select(*VARIANT_DAY, "is_control")
    return attach(attach(frame, plan.metrics, ["experiment", "metric"]), variants, VARIANT_DAY)


def _with_total(arms: pl.DataFrame) -> pl.DataFrame:
    return arms.with_columns(total=mean.fill_null(0) * units)


def _against_baselines(
    plan: Plan, arms: pl.DataFrame, baselines: pl.DataFrame, key: list[str], lifts: bool
) -> pl.DataFrame:
    """Challengers that missed some periods, each against the control of its own periods."""
    arm = [*key, "variant"]
    sides = pl.concat([arms.join(baselines, on=arm, how="semi"), baselines.with_columns(is_control=True)])
    compared = posteriors(plan.project, _with_total(sides), arm, lifts)
    return compared.filter(~pl.col("is_control")).select(*arm, *AGAINST_CONTROL)
