"""CUPED and ratios against tea-tasting, on the same units."""

import numpy as np
import polars as pl
import pytest
import tea_tasting as tt

from benchmarks.calibration.counts import sums_of
from tests.judged import Judged, from_day

UNITS = 5_000
TOLERANCE = 0.01  # of the interval's width
RATIO = {
    "click": {"type": "ratio", "numerator": "revenue", "denominator": "orders"},
    "revenue": {"type": "continuous"},
    "orders": {"type": "count"},
}


def judged(y, x, metrics):
    return Judged(sums_of(y, x)[:, None, None], metrics)


def assert_agrees(ours, y, x, metric):
    frame = pl.DataFrame({"variant": np.repeat([0, 1], UNITS), "y": y.ravel(), "x": x.ravel()})
    theirs = tt.Experiment(metric=metric).analyze(frame)["metric"]
    low, high = theirs.rel_effect_size_ci_lower, theirs.rel_effect_size_ci_upper
    close = {"abs": TOLERANCE * (high - low)}
    row = ours.result("b")
    assert (row["lift"], row["lift_low"], row["lift_high"]) == pytest.approx(
        (theirs.rel_effect_size, low, high), **close
    )
    means = [ours.result(name)["posterior_mean"] for name in ("control", "b")]
    assert means == pytest.approx([theirs.control, theirs.treatment], rel=1e-3)


@pytest.mark.parametrize("kind", ["conversion", "count", "continuous"])
def test_cuped_agrees_with_tea_tasting(kind):
    random = np.random.default_rng(3)
    habit = random.gamma(0.5, 2, (2, UNITS))
    x, y = random.poisson(habit), random.poisson(habit * [[1], [1.05]])
    x, y = {"conversion": (x > 0, y > 0), "count": (x, y), "continuous": (x * 9.5, y * 9.5 - 1)}[kind]
    x, y = x.astype(float), y.astype(float)
    ours = judged(y, x, {"click": {"type": kind, "cuped": "14d"}})
    assert_agrees(ours, y, x, tt.Mean("y", "x"))
    row = ours.result("b")
    assert (row["total"], row["mean"], row["variance"]) == pytest.approx(
        (y[1].sum(), y[1].mean(), y[1].var(ddof=1))
    )
    assert row["variance_removed"] == pytest.approx(np.corrcoef(x[1], y[1])[0, 1] ** 2, abs=0.005)


def test_a_ratio_agrees_with_tea_tasting():
    random = np.random.default_rng(4)
    x = random.poisson(random.gamma(0.5, 2, (2, UNITS)))
    y = x * random.lognormal([[3], [3.05]], 0.5, x.shape)
    ours = judged(y, x, RATIO)
    assert_agrees(ours, y, x, tt.RatioOfMeans("y", "x"))
    row = ours.result("b")
    assert (row["mean"], row["denominator_total"]) == pytest.approx((y[1].sum() / x[1].sum(), x[1].sum()))


def test_a_ratio_without_a_denominator_is_unknown():
    ours = judged(np.zeros((2, 200)), 0, RATIO)
    assert (ours.result("b")["mean"], ours.result("b")["p_best"], ours.last["decision"]) == (
        None,
        None,
        "too_early",
    )


def test_an_empty_pre_period_changes_nothing():
    y = np.random.default_rng(5).poisson(1, (2, 300))
    adjusted, plain = (judged(y, 0, {"click": {"type": "count", **cuped}}) for cuped in ({"cuped": "7d"}, {}))
    assert adjusted.result("b")["p_best"] == pytest.approx(plain.result("b")["p_best"], abs=1e-12)
    assert adjusted.result("b")["variance_removed"] == 0


def test_a_ratio_is_not_misled_by_a_ramp():
    orders = np.tile([0, 1, 1, 2], 250)
    prices = np.tile([0, 8, 12, 10], 250)
    cells = [
        [sums_of(np.tile(orders * prices * level, size), np.tile(orders, size)) for size in sizes]
        for level, sizes in ((1, (9, 1)), (2, (5, 5)))
    ]
    ramp = {"variants": {"control": 9, "b": 1}, "allocations": [from_day(2, control=1, b=1)]}
    row = Judged(np.moveaxis([cells], -1, 0), RATIO, **ramp).result("b")
    assert (row["lift"], row["p_best"]) == pytest.approx((0, 0.5), abs=1e-6)
