from fractions import Fraction
from math import comb, factorial

import pytest

from abtransforms import InputError
from abtransforms.planning import days_needed, detectable_lift, power, power_grid, units_needed

TABLE = {
    20: [0.0286, 0.0386, 0.0504, 0.0639, 0.0962],
    100: [0.0487, 0.0771, 0.1145, 0.1613, 0.2803],
    500: [0.0492, 0.1279, 0.2607, 0.4351, 0.7734],
    2_000: [0.0500, 0.2698, 0.6473, 0.9089, 0.9992],
}


def beta_function(a, b):
    return Fraction(factorial(a - 1) * factorial(b - 1), factorial(a + b - 1))


def naive_power(rates, units, threshold=Fraction(19, 20), prior=(1, 1)):
    """Every pair of outcomes, judged by the textbook finite sum in whole fractions."""
    first, second = (
        [(prior[0] + k, prior[1] + n - k, comb(n, k) * p**k * (1 - p) ** (n - k)) for k in range(n + 1)]
        for p, n in zip(rates, units, strict=True)
    )
    return sum(
        chance * other
        for a, b, chance in first
        for c, d, other in second
        if sum(beta_function(a + i, b + d) / (d + i) / beta_function(1 + i, d) for i in range(c))
        > threshold * beta_function(a, b)
    )


def test_the_power_table():
    grid = power_grid(0.1, [0, 0.01, 0.02, 0.03, 0.05], TABLE)
    for units, row in TABLE.items():
        assert grid.filter(units=units)["power"].to_list() == pytest.approx(row, abs=5e-5)


@pytest.mark.parametrize("units", [(1, 1), (2, 2), (3, 3), (25, 25), (45, 5), (3, 60)])
@pytest.mark.parametrize("baseline", [0.02, 0.3, 0.75])
def test_power_equals_the_sum_over_all_outcomes(baseline, units):
    expected = naive_power((baseline, baseline + 0.25), units)
    assert power(baseline, 0.25, units[0], split=units) == pytest.approx(expected, abs=1e-10)


def test_goal_prior_and_threshold():
    found = power(0.4, -0.5, 30, relative=True, goal="minimize", prior={"alpha": 2, "beta": 9}, threshold=0.8)
    assert found == pytest.approx(naive_power((0.6, 0.8), (30, 30), Fraction(4, 5), prior=(9, 2)), abs=1e-10)


def test_at_a_million_units_no_lift_wins_one_time_in_twenty():
    assert power(0.1, 0, 1_000_000) == pytest.approx(0.05, abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"split": (90, 10)}, {"relative": True}, {"goal": "minimize"}])
@pytest.mark.parametrize("wanted", [0.5, 0.9])
def test_the_inverses_just_reach_the_power(wanted, options):
    lift = -0.05 if "goal" in options else 0.05
    units = units_needed(0.2, lift, wanted, **options)
    assert power(0.2, lift, units - 1, **options) < wanted <= power(0.2, lift, units, **options)
    smallest = detectable_lift(0.2, units, wanted, **options)
    assert 0.98 < smallest / lift <= 1
    assert power(0.2, smallest, units, **options) == pytest.approx(wanted, abs=1e-8)


def test_days_count_both_variants():
    assert days_needed(900, daily_units=100, split=(90, 10)) == 10
    assert days_needed(501, daily_units=100) == 11


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: power(10, 0.02, 100), "baseline is 10"),
        (lambda: power(0.1, 2, 100), "outside 0 to 1"),
        (lambda: power(0.1, float("nan"), 100), "outside 0 to 1"),
        (lambda: power(0.1, 0.02, 0), "units is 0"),
        (lambda: power(0.1, 0.02, 10**10), "units is 10,000,000,000"),
        (lambda: power(0.1, 0.02, 100, split=(1, 0)), "split.1 is 0"),
        (lambda: power(0.1, 0.02, 100, treshold=0.9), "did you mean 'threshold'"),
        (lambda: units_needed(0.1, 0), "no gain"),
        (lambda: units_needed(0.1, 1e-7), "needs over 1,000,000,000 units"),
        (lambda: units_needed(0.1, 0.02, power=80), "power is 80"),
        (lambda: detectable_lift(0.5, 2), "no lift reaches"),
        (lambda: days_needed(100, 0), "daily_units is 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
