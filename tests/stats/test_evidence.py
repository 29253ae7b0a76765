import numpy as np
import pytest
from scipy import stats

from abtransforms.stats.evidence import boundary, growth_needed
from abtransforms.stats.sample_ratio import binomial_p_value


def test_a_random_walk_passes_the_boundary_at_nearly_the_stated_rate():
    """Looks that are dense and span a factor of e^12 come close to watching for ever."""
    random, walks, step = np.random.default_rng(0), 20_000, 0.01
    z, passed = random.standard_normal(walks), np.zeros(walks, dtype=bool)
    for bar in boundary(np.full(1200, 0.05), np.exp(step * np.arange(1200))):
        passed |= z > bar
        z = np.exp(-step / 2) * z + np.sqrt(1 - np.exp(-step)) * random.standard_normal(walks)
    assert 0.04 < passed.mean() <= 0.05


def test_the_growth_needed_brings_a_score_to_the_boundary():
    z, alpha, growth = np.array([0.3, -1.5, 9.0]), np.full(3, 0.05), np.full(3, 2.0)
    factor = growth_needed(z, alpha, growth)
    assert abs(z[:2]) * np.sqrt(factor[:2]) == pytest.approx(boundary(alpha, growth * factor)[:2], rel=1e-3)
    assert factor[2] == 1


def test_the_binomial_p_value_is_twice_the_smaller_tail():
    units = np.arange(41.0)
    tails = np.minimum(stats.binom.cdf(units, 40, 0.1), stats.binom.sf(units - 1, 40, 0.1))
    assert binomial_p_value(units, np.full(41, 40.0), np.full(41, 0.1)) == pytest.approx(
        np.minimum(1, 2 * tails), rel=1e-9, abs=0
    )
