"""What happens in a scenario, under the product's rule and under the bare one."""

import polars as pl

from abtransforms.config.metrics import TYPES
from abtransforms.inference.posteriors import with_posteriors
from benchmarks.calibration.counts import day, judge


def ever(decisions):
    """For each experiment, whether it ever had each decision."""
    decision = pl.col("decision")
    return decisions.group_by("experiment").agg(
        *((decision == name).any().alias(name) for name in ("ship", "keep_control", "invalid")),
        harmed=pl.col("reason").str.contains("harms the guardrail").any(),
    )


def bare_rule(results, kind):
    """Whether a challenger, and the control, ever passed 0.95 on the plain totals, with no safeguard.

    Counts are taken to be Poisson, and a ratio is judged by its numerator.
    """
    totals = results.filter(pl.col("units") > 0).select(
        "experiment", "day", "is_control", "units", "total", "variance"
    )
    metric = TYPES["continuous" if kind == "ratio" else kind]()
    totals = totals.drop("variance") if kind == "count" else totals
    crossed = pl.col("p_best") > 0.95
    return (
        with_posteriors(totals, metric, by=["experiment", "day"], lifts=False)
        .group_by("experiment")
        .agg(
            bare_ship=(crossed & ~pl.col("is_control")).any(),
            bare_keep=(crossed & pl.col("is_control")).any(),
        )
    )


def _without_movers(results, random):
    """The totals of a tool that counts on through the ramp, and drops the units moved by it as crossovers.

    The ramp of day 8 moves 4 in 9 of the control's returning units, and those that converted return more.
    """
    before = results.filter(day=day(7), is_control=True)
    converted, units = before["total"].cast(int).to_numpy(), before["units"].to_numpy()
    moved, idle = random.binomial(converted, 0.8 * 4 / 9), random.binomial(units - converted, 0.3 * 4 / 9)
    is_thinned = pl.col("is_control") & (pl.col("day") > day(7))
    return results.join(before.select("experiment", moved=moved, idle=idle), on="experiment").with_columns(
        units=pl.col("units") - is_thinned * (pl.col("moved") + pl.col("idle")),
        total=pl.col("total") - is_thinned * pl.col("moved"),
    )


def trial(scenario, random, experiments):
    """One row per experiment: what ever happened in it and, for its last day, what its intervals cover."""
    project, counts = scenario.simulate(random, experiments)
    tables = judge(project, counts, lifts=False)
    results = tables["daily_results"].filter(metric="primary")
    last = results.filter(day=day(scenario.days), variant="b")
    truth = pl.lit(None if scenario.drift or scenario.lift else scenario.outcome.mean, pl.Float64)
    covers_0 = pl.when(not scenario.lift).then(pl.col("p_beats_control").is_between(0.025, 0.975))
    skew = tables["daily_checks"].filter(day=day(scenario.days), check_name="skew")
    parts = [
        ever(tables["daily_decisions"]),
        bare_rule(
            _without_movers(results, random) if scenario.moves_units else results,
            scenario.outcome.metric["type"],
        ),
        last.select("experiment", covered=truth.is_between("mean_low", "mean_high"), lift_covered=covers_0),
        skew.select("experiment", skew_warned=pl.col("status") == "warn"),
    ]
    return pl.concat(parts, how="align_left").drop("experiment")
