import json

import numpy as np
import pytest
from scipy import special

from abtransforms.stats.distributions import MODELS
from abtransforms.stats.summary import exact_lifts, exact_ranks
from tests.stats import oracle
from tests.stats.cases import random_parameters, summarise

STORED = [json.loads(line) for line in oracle.STORED.read_text().splitlines()]


def exactly(expected, **options):
    return pytest.approx(expected, abs=1e-9, rel=1e-9, **options)


def assert_matches(found, answers):
    for name, expected in answers.items():
        computed = [value if np.isfinite(value) else np.nan for value in found[name][: len(expected)]]
        assert computed == exactly(np.array(expected, dtype=float), nan_ok=True), name


@pytest.mark.parametrize("case", STORED, ids=[case["model"] for case in STORED])
def test_agrees_with_the_stored_answers_of_the_oracle(case):
    assert_matches(summarise(case["model"], case["parameters"], case["direction"]), case["answers"])


def test_agrees_with_the_oracle_itself():
    case = {"model": "gamma", "parameters": [[410, 380], [200, 190]], "direction": 1}
    found = summarise(**case)
    assert_matches(found, oracle.answers(**case, near=found))


@pytest.mark.parametrize("seed", range(40))
def test_two_gammas_follow_their_closed_form(seed):
    shape, rate = random_parameters(np.random.default_rng(seed), "gamma", 2)
    found = summarise("gamma", [shape, rate])
    assert found["p_best"][1] == exactly(special.betainc(*shape, rate[0] / rate.sum()))
    for name, level in (("lift_low", 0.025), ("lift", 0.5), ("lift_high", 0.975)):
        odds = special.betaincinv(*shape[::-1], level) / special.betaincinv(*shape, 1 - level)
        assert found[name][1] == exactly(odds * rate[0] / rate[1] - 1)


def test_two_cauchys_follow_their_closed_form():
    found = summarise("student_t", [[1, 1], [0, 3], [1e-3, 2]])
    assert found["p_best"][1] == exactly(0.5 + np.arctan(3 / 2.001) / np.pi)
    assert not np.isfinite(found["expected_loss"]).any()


def test_the_lowest_of_fifty_unequal_exponentials_follows_its_closed_form():
    rate = np.geomspace(1, 1e9, 50)
    found = summarise("gamma", [np.ones(50), rate], direction=-1)
    assert found["p_best"] == exactly(rate / rate.sum())
    assert found["expected_loss"] == exactly(1 / rate - 1 / rate.sum())


@pytest.mark.parametrize("alpha", [np.linspace(0.5, 3, 50), np.geomspace(0.001, 1e9, 50), np.full(50, 0.01)])
def test_the_best_of_fifty_power_laws_follows_its_closed_form(alpha):
    found = summarise("beta", [alpha, np.ones(50)])
    assert found["p_best"] == exactly(alpha / alpha.sum())
    assert found["p_beats_control"][1:] == exactly((alpha / (alpha + alpha[0]))[1:])
    assert found["expected_loss"] == exactly(alpha.sum() / (alpha.sum() + 1) - alpha / (alpha + 1))


def test_the_best_of_fifty_normals_has_the_tabulated_mean():
    found = summarise("student_t", [np.full(50, 1e13), np.zeros(50), np.ones(50)])
    assert found["expected_loss"] == exactly(np.full(50, 2.249073629390))


def test_a_mean_that_barely_exists_still_gives_its_loss():
    # Against a near-certain 0, the loss of a centred t is half its mean absolute value.
    degrees = 1.002
    found = summarise("student_t", [[degrees, 1e9], [0, 0], [1, 1e-9]])
    assert found["expected_loss"][0] == exactly(
        np.sqrt(degrees) / (degrees - 1) / special.beta(degrees / 2, 0.5)
    )


def test_the_lift_between_two_normals_at_zero_is_symmetric():
    found = summarise("student_t", [[50, 50], [0, 0], [2, 3]])
    assert found["lift"][1] == exactly(0)
    assert found["lift_low"][1] == exactly(-found["lift_high"][1])
    assert found["lift_high"][1] > 10


def test_a_lift_too_large_for_a_float_is_unknown():
    found = summarise("gamma", [[0.001, 5], [100, 100]])
    assert np.isnan(found["lift_high"][1])
    assert found["p_best"][1] == exactly(special.betainc(0.001, 5, 0.5))


@pytest.mark.parametrize("model", MODELS)
def test_a_batch_gives_what_each_comparison_gives_alone_in_any_order(model):
    generator = np.random.default_rng(1)
    cases = np.array([random_parameters(generator, model, 4) for _ in range(60)])
    posterior = MODELS[model](*cases.swapaxes(0, 1))
    with np.errstate(all="ignore"):
        together = exact_ranks(posterior, 1) | exact_lifts(posterior)
    order = [0, 3, 1, 2]
    for row, parameters in enumerate(cases):
        alone = summarise(model, parameters[:, order])
        assert np.all((alone["lift_low"] < alone["lift"])[1:] & (alone["lift"] < alone["lift_high"])[1:])
        for name, values in together.items():
            np.testing.assert_allclose(values[row, order], alone[name], atol=1e-9, rtol=1e-9, err_msg=name)
