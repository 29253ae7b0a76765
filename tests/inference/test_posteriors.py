import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from abtransforms.config.metrics import TYPES
from abtransforms.inference import posteriors
from abtransforms.inference.posteriors import distribution_of, with_posteriors


def totals(units, total, **columns):
    is_control = [True] + [False] * (len(units) - 1)
    return pl.DataFrame({"is_control": is_control, "units": units, "total": total} | columns, strict=False)


def add(frame, kind="conversion", **settings):
    return with_posteriors(frame, TYPES[kind](**settings), by=[])


@pytest.mark.parametrize("kind", ["conversion", "count", "continuous"])
def test_shuffled_groups_of_any_size_give_what_each_gives_alone(kind, monkeypatch):
    monkeypatch.setattr(posteriors, "BATCH_ROWS", 4)
    generator = np.random.default_rng(0)
    groups = [
        totals([500] * size, generator.integers(40, 60, size), variance=[0.3] * size).with_columns(
            day=pl.lit(number // 2 or None, pl.Int64), name=pl.lit("ab"[number % 2]), row=pl.int_range(size)
        )
        for number, size in enumerate([2, 1, 3, 2, 50, 2, 3])
    ]
    shuffled = pl.concat(groups).sample(fraction=1, shuffle=True, seed=0)
    together = with_posteriors(shuffled, TYPES[kind](), by=["day", "name"])
    assert_frame_equal(together.select(shuffled.columns), shuffled)
    alone = pl.concat(add(group, kind) for group in groups)
    assert_frame_equal(together.sort("day", "name", "row"), alone, abs_tol=1e-10, rel_tol=0)


def test_a_variant_without_a_posterior_takes_no_part():
    result = add(totals([100, 0, 100], [20, 0, 31]), "count")
    assert result["p_best"].to_list() == pytest.approx([0.06317353790696063, None, 0.9368264620930423])
    assert result.select("posterior_mean", "posterior_shape", "lift").row(1) == (None, None, None)


@pytest.mark.parametrize(
    "frame", [totals([None, 9, 9], [None, 1, 1]), totals([9, 9], [1, 1], is_control=[False] * 2)]
)
def test_without_a_control_challengers_are_still_ranked(frame):
    result = add(frame)
    assert result["p_best"].drop_nulls().to_list() == pytest.approx([0.5, 0.5])
    assert result["p_beats_control"].count() == result["lift"].count() == 0


def test_one_variant_is_described_but_not_ranked():
    result = add(totals([8], [4]))
    assert result.select("posterior_mean", "p_best", "expected_loss").row(0) == (0.5, None, None)


def test_an_empty_frame_gets_the_same_columns():
    frame = totals([8], [4])
    assert add(frame.clear()).schema == add(frame).schema


def test_lifts_can_be_skipped():
    frame = totals([200, 200], [23, 32])
    result = with_posteriors(frame, TYPES["conversion"](), by=[], lifts=False)
    assert result["lift"].count() == 0
    assert result["p_best"].equals(add(frame)["p_best"])


def test_bursty_counts_are_discounted_by_the_pooled_dispersion():
    result = add(totals([101, 101], [101, 303], variance=[6, 10]), "count", prior={"shape": 2, "rate": 3})
    assert result.select("posterior_shape", "posterior_rate").rows() == [(27.25, 28.25), (77.75, 28.25)]
    assert result.select("prior_shape", "prior_rate", "prior_alpha").row(0) == (2, 3, None)


def test_a_constant_variant_borrows_the_pooled_variance():
    result = add(totals([100, 100], [0, 50], variance=[0, 8]), "continuous")
    assert result["posterior_scale"].to_list() == pytest.approx([0.2, 0.08**0.5])


def test_constant_variants_alone_cannot_be_compared():
    assert add(totals([100, 100], [0, 50], variance=[0, 0]), "continuous")["p_best"].count() == 0


def test_a_proper_prior_equals_earlier_data_under_the_reference_prior():
    earlier, later = np.array([3.0, 5, 4, 9]), np.array([6.0, 8, 13])
    both = np.concatenate([earlier, later])
    prior = {"mean": earlier.mean(), "units": 4, "shape": 1.5, "rate": 3 * earlier.var(ddof=1) / 2}
    updated = add(
        totals([3, 0], [later.sum(), 0], variance=[later.var(ddof=1), None]), "continuous", prior=prior
    )
    variances = [both.var(ddof=1), earlier.var(ddof=1)]
    at_once = add(totals([7, 4], [both.sum(), earlier.sum()], variance=variances), "continuous")
    columns = "posterior_degrees", "posterior_centre", "posterior_scale", "p_best"
    assert_frame_equal(updated.select(columns), at_once.select(columns), rel_tol=1e-12)


@pytest.mark.parametrize("kind", ["conversion", "count", "continuous"])
def test_distributions_can_be_rebuilt_from_their_columns(kind):
    result = add(totals([200.5, 200], [23.25, 32], variance=[1, 1]), kind)
    assert distribution_of(result).cdf(result["mean_high"].to_numpy()) == pytest.approx([0.975, 0.975])
