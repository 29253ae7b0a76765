import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from abtransforms.report.curves import densities, difference
from abtransforms.stats.distributions import Beta, Gamma, StudentT

UNITS = st.integers(2, 9).map(lambda digits: 10**digits)


@given(UNITS, UNITS, st.floats(0.1, 0.9), st.floats(0.1, 0.9))
def test_a_difference_has_the_mean_and_variance_of_its_parts(units, other_units, rate, other_rate):
    sizes, rates = np.array([units, other_units]), np.array([rate, other_rate])
    posteriors, truth = (
        Beta(sizes * rates, sizes * (1 - rates)),
        stats.beta(sizes * rates, sizes * (1 - rates)),
    )
    values, density = difference(posteriors[0], posteriors[1])
    spread = np.sqrt(truth.var().sum())
    scores = (values - (rate - other_rate)) / spread
    moments = [np.trapezoid(density * scores**power, values) for power in range(3)]
    assert moments == pytest.approx([1, 0, 1], abs=0.01)


def test_the_difference_of_two_normals_is_normal():
    posteriors = StudentT(np.array([1e9, 1e9]), np.array([-8.0, -10.0]), np.array([3.0, 4.0]))
    values, density = difference(posteriors[0], posteriors[1])
    assert density == pytest.approx(stats.norm(2, 5).pdf(values), abs=3e-4)
    assert 0 in values


def test_variants_without_events_differ_by_a_laplace_curve():
    posteriors = Gamma(np.ones(2), np.full(2, 1_000))
    values, density = difference(posteriors[0], posteriors[1])
    assert density == pytest.approx(stats.laplace(0, 1e-3).pdf(values), abs=0.08 * density.max())
    assert (np.diff(density[values >= 0]) < 0).all()


def test_a_narrow_peak_beside_a_spike_at_zero_keeps_its_mass():
    spike, peak = densities(Beta(np.array([0.5, 3e7]), np.array([10.5, 1e9])))
    assert spike.density == pytest.approx(stats.beta(0.5, 10.5).pdf(spike.values))
    assert np.trapezoid(peak.density, peak.values) == pytest.approx(1, abs=1e-3)
