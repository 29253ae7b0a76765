import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from abtransforms import compare
from abtransforms.schemas.results import DAILY_RESULTS
from benchmarks.calibration.counts import day, sums_of
from tests.judged import Judged, daily, from_day

AGAINST_CONTROL = ("p_beats_control", "lift", "lift_low", "lift_high")


def plain(control, challenger):
    totals, units = zip(control, challenger, strict=True)
    return compare(pl.DataFrame({"variant": ["a", "b"], "units": units, "total": totals})).row(1, named=True)


def test_one_period_gives_the_plain_posterior_whatever_is_planned_for_later():
    later = [from_day(9, control=1, b=1, c=1)]
    judged = Judged(daily([(23, 200), (32, 200), (0, 0)]), variants=["control", "b"], allocations=later)
    assert judged.result("b")["p_best"] == pytest.approx(0.9027355878, abs=1e-9)
    assert judged.result("c")["p_best"] is None


def test_a_period_without_a_challenger_is_counted_but_not_compared():
    sums = daily([(500, 1000), (0, 0)], [(100, 1000), (120, 1000)])
    judged = Judged(sums, variants={"control": 100, "b": 0}, allocations=[from_day(2, control=50, b=50)])
    assert judged.tables["daily_decisions"]["srm_p_value"].to_list() == [1, 1]
    assert (judged.result("control")["units"], judged.result("control")["mean"]) == (2000, 0.3)
    expected = plain((100, 1000), (120, 1000))
    for name in ("p_best", "expected_loss", *AGAINST_CONTROL):
        assert judged.result("b")[name] == pytest.approx(expected[name], abs=1e-9)


def test_a_ramp_under_a_drifting_rate_shows_no_lift():
    sums = daily([(900, 9000), (100, 1000)], [(1000, 5000), (1000, 5000)])
    judged = Judged(sums, variants={"control": 9, "b": 1}, allocations=[from_day(2, control=1, b=1)])
    assert judged.result("b")["mean"] > 1.3 * judged.result("control")["mean"]
    assert judged.result("b")["p_best"] == pytest.approx(0.5, abs=0.01)


def test_a_late_variant_is_compared_with_the_control_of_its_own_days():
    sums = daily([(500, 5000), (500, 5000), (0, 0)], [(400, 2000), (400, 2000), (430, 2000)])
    judged = Judged(sums, variants=["control", "b"], allocations=[from_day(2, control=1, b=1, c=1)])
    expected = plain((400, 2000), (430, 2000))
    for name in AGAINST_CONTROL:
        assert judged.result("c")[name] == pytest.approx(expected[name], abs=1e-9)
    chances = [judged.result(name)["p_best"] for name in ("control", "b", "c")]
    assert sum(chances) == pytest.approx(1)
    assert 0.7 < chances[2] < expected["p_best"]


def test_a_segment_with_one_level_repeats_the_results():
    sums = daily([(50, 500), (60, 500), (0, 0)], [(40, 200), (40, 200), (43, 200)])
    judged = Judged(
        sums, variants=["control", "b"], allocations=[from_day(2, control=1, b=1, c=1)], segments=["os"]
    )
    totals = judged.counts.totals.with_columns(segment=pl.lit("os"), level=pl.lit("ios"))
    tables = judged.having(segment_totals=totals, segment_units=totals.drop("metric")).tables
    assert_frame_equal(
        *(DAILY_RESULTS.conform(tables[name]) for name in ("segment_results", "daily_results"))
    )


def test_periods_add_up_as_observed_and_match_a_stratified_estimate():
    random = np.random.default_rng(1)
    sizes, levels = [(900, 100), (500, 500)], [10, 30]
    values = [
        [random.gamma(2, level, size) for size in pair] for pair, level in zip(sizes, levels, strict=True)
    ]
    sums = np.moveaxis([[[sums_of(cell) for cell in pair] for pair in values]], -1, 0)
    judged = Judged(
        sums,
        {"click": {"type": "continuous"}},
        variants={"control": 9, "b": 1},
        allocations=[from_day(2, control=1, b=1)],
    )
    row, first, second = judged.result("b"), values[0][1], values[1][1]
    pooled = np.concatenate([first, second])
    assert (row["units"], row["total"], row["variance"]) == pytest.approx(
        (600, pooled.sum(), pooled.var(ddof=1))
    )
    assert row["cubed_deviations"] == pytest.approx(600 * stats.moment(pooled, 3))
    weights = np.array([90, 250]) / 340
    assert row["posterior_centre"] == pytest.approx(weights @ [first.mean(), second.mean()])
    assert row["posterior_scale"] == pytest.approx(np.hypot(*weights * [stats.sem(first), stats.sem(second)]))


@pytest.mark.parametrize("seed", range(4))
def test_a_past_day_never_reads_the_future(seed):
    random = np.random.default_rng(seed)
    planned = np.repeat([[1, 1, 0], [1, 1, 1], [1, 0, 1]], 3, axis=0)
    units = random.poisson(planned * random.choice([0, 3, 400, 400, 400], (9, 1)))
    draws = [np.stack([random.binomial(units, random.uniform(0, 0.3, 3)), units], axis=-1) for _ in range(2)]
    settings = {
        "variants": ["control", "b"],
        "allocations": [from_day(4, control=1, b=1, c=1), from_day(7, control=1, c=1)],
        "guardrails": ["error"],
        "min_days": 2,
    }
    whole, part = (
        Judged({"click": daily(*draws[0][:days]), "error": daily(*draws[1][:days])}, **settings)
        for days in (9, 5)
    )
    for name in ("daily_decisions", "daily_checks", "daily_traffic"):
        assert_frame_equal(whole.tables[name].filter(pl.col("day") <= day(5)), part.tables[name])
