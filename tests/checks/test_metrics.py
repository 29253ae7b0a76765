"""The checks of the metrics' values."""

import numpy as np
import pytest

from benchmarks.calibration.counts import sums_of
from tests.judged import Judged, daily, from_day, steady

EVEN = [(100, 1000), (100, 1000)]
REVENUE = {"click": {"type": "continuous"}}


def of_units(y, x=0, metrics=REVENUE):
    return Judged(sums_of(y, x)[:, None, None], metrics)


@pytest.mark.parametrize("left", [0, 10])
def test_a_day_of_lost_events_fails_from_then_on(left):
    judged = Judged(daily(EVEN, EVEN, [(100, 1000), (left, 1000)], EVEN, EVEN))
    assert judged.statuses("events_stopped") == ["pass"] * 2 + ["fail"] * 3
    assert "the events of click stopped in b on 2026-03-03" in judged.last["reason"]


def test_a_lost_first_day_shows_once_events_arrive():
    judged = Judged(daily([(0, 1000), (100, 1000)], EVEN, EVEN))
    assert judged.statuses("events_stopped") == ["warn", "fail", "fail"]
    assert "were missing in control on 2026-03-01" in judged.last["reason"]


def test_a_stop_in_thin_traffic_adds_up_over_days():
    judged = Judged(daily(*[[(6, 100), (6, 100)]] * 10, *[[(6, 100), (0, 100)]] * 6))
    assert judged.statuses("events_stopped")[10:] == ["pass"] * 3 + ["fail"] * 3
    assert "from 2026-03-11 to 2026-03-16" in judged.last["reason"]


def test_a_stop_in_a_secondary_metric_or_a_slow_start_only_warns():
    secondary = Judged(
        {"click": daily(EVEN, EVEN), "view": daily(EVEN, [(100, 1000), (0, 1000)])}, secondary=["view"]
    )
    slow = Judged(daily(*[[(100, 1000), (0, 1000)]] * 7, EVEN))
    assert secondary.check("events_stopped")["status"] == slow.check("events_stopped")["status"] == "warn"


@pytest.mark.parametrize(
    "days",
    [
        pytest.param([*[[(30, 1000), (300, 1000)]] * 4, [(30, 1000), (30, 1000)]], id="a bug fixed"),
        pytest.param([*[[(2, 1000), (2, 1000)]] * 4, [(0, 1000), (300, 1000)]], id="a surge in the other"),
        pytest.param([EVEN, EVEN, [(0, 1000), (0, 1000)], EVEN], id="a quiet day for all"),
    ],
)
def test_what_is_no_stop(days):
    assert set(Judged(daily(*days)).statuses("events_stopped")) == {"pass"}


def test_an_event_that_one_variant_never_has_warns():
    assert Judged(steady(3, (15, 1000), (0, 1000))).statuses("events_stopped") == ["pass", "warn", "warn"]


def test_a_ramp_down_is_no_stop():
    judged = Judged(daily(EVEN, EVEN, [(198, 1980), (2, 20)]), allocations=[from_day(3, control=99, b=1)])
    assert set(judged.statuses("events_stopped")) == {"pass"}


def test_one_whale_dominates():
    y = np.random.default_rng(0).gamma(2, 10, (2, 2000))
    assert of_units(y).check("dominant_unit")["status"] == "pass"
    y[1, 0] = 5000
    check, squares = of_units(y).check("dominant_unit"), (y[1] - y[1].mean()) ** 2
    assert (check["status"], check["detail"][:13]) == ("warn", "One unit in b")
    assert 0.9 < check["value"] <= squares.max() / squares.sum()


@pytest.mark.parametrize(("units", "status"), [(1000, "warn"), (5000, "pass")])
def test_a_variant_must_be_large_enough_for_its_skew(units, status):
    check = Judged(steady(1, *[(units // 100, units)] * 2), REVENUE).check("skew")
    assert (check["status"], check["value"]) == (status, pytest.approx(25 * 0.98**2 / 0.0099 / units))


@pytest.mark.parametrize(("shift", "status"), [(0, "pass"), (0.2, "warn")])
def test_a_pre_period_that_differs_warns(shift, status):
    x = np.random.default_rng(0).normal([[5], [5 + shift]], 1, (2, 2000))
    judged = of_units(
        x + np.random.default_rng(1).normal(size=x.shape), x, {"click": {"type": "continuous", "cuped": "7d"}}
    )
    assert judged.check("pre_period")["status"] == status
    assert judged.result("b")["lift_low"] < 0 < judged.result("b")["lift_high"]
