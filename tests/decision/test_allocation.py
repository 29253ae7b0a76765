import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abtransforms.decision.simulation import simulate_thompson
from abtransforms.errors import InputError
from abtransforms.stats.thompson import thompson_weights
from tests.judged import Judged, daily, from_day, steady

ADAPTIVE = {"sticky": True, "adaptive": {}}


def test_weights_are_the_chances_to_be_best_above_the_floor():
    sums = steady(7, (100, 1000), (103, 1000), (50, 1000))
    free, floored = Judged(sums, allocation_floor=0), Judged(sums, allocation_floor=0.1)
    chances = {name: free.result(name)["p_best"] for name in free.weights}
    assert free.weights == pytest.approx(chances, abs=1e-9)
    assert floored.weights == pytest.approx(
        {"control": 0.9 * chances["control"], "b": 0.9 * chances["b"], "c": 0.1}
    )


def test_too_early_and_invalid_keep_the_plan():
    plan = {"control": 0.75, "b": 0.25}
    assert Judged(steady(3, (90, 900), (90, 300)), variants=plan).weights == plan
    assert Judged(steady(7, (90, 900), (300, 900)), variants=plan).weights == plan


def test_a_split_declared_for_tomorrow_is_served():
    judged = Judged(
        steady(7, (100, 1000), (150, 1000), (0, 0)),
        variants=["control", "b"],
        allocations=[from_day(8, control=2, b=1, c=1)],
    )
    assert judged.weights == {"control": 0.5, "b": 0.25, "c": 0.25}


def test_an_adaptive_experiment_is_checked_and_compared_by_what_was_served():
    sums = daily([(100, 1000), (100, 1000)], [(40, 200), (360, 1800)], [(60, 200), (540, 1800)])
    judged = Judged(sums, served=np.array([[[1.0, 1.0], [1.0, 9.0]]]), **ADAPTIVE)
    assert judged.last["srm_p_value"] == pytest.approx(1)
    assert judged.result("b")["p_best"] == pytest.approx(0.5, abs=0.02)
    assert judged.tables["daily_traffic"].filter(variant="b")["planned_share"].to_list() == [0.5, 0.9, 0.9]
    unrecorded = Judged(sums, **ADAPTIVE).last
    assert unrecorded["decision"] == "invalid"
    assert "the weights that were served" in unrecorded["reason"]


@given(st.lists(st.floats(1e-9, 1), min_size=2, max_size=50), st.floats(0, 0.5))
def test_weights_sum_to_one_keep_their_order_and_respect_the_floor(chances, floor):
    weights = thompson_weights(np.array([[*sorted(chances), np.nan]]), np.array([[floor]]))[0]
    assert (weights.sum(), weights[-1]) == pytest.approx((1, 0))
    assert weights[0] >= min(floor, 1 / len(chances))
    assert (np.diff(weights[:-1]) >= 0).all()


def test_the_simulator_is_seeded_and_moves_traffic_to_the_winner():
    first, again, other = (
        simulate_thompson({"a": 0.35, "b": 0.75}, days=10, min_days=2, seed=seed) for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)
    assert first.filter(variant="b")["weight"].to_list() == pytest.approx([0.5] * 2 + [0.95] * 8)
    assert first.filter(day=10)["regret"].sum() == pytest.approx(0.4 * (1000 + 400), rel=0.1)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [({"rates": {"a": 0.1}}, "rates"), ({"rates": {"a": 10, "b": 0.1}}, "rates.a"), ({"days": 0}, "days")],
)
def test_the_simulator_names_a_bad_argument(arguments, named):
    with pytest.raises(InputError, match=f"^{named} is "):
        simulate_thompson(**{"rates": {"a": 0.1, "b": 0.2}} | arguments)
