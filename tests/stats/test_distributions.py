import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from abtransforms.stats.distributions import Beta, Gamma, StudentT

FIRST, SECOND = np.array([0.5, 1, 24, 3e6]), np.array([0.5, 40, 3, 7e6])
PAIRS = [
    (Beta(FIRST, SECOND), stats.beta(FIRST, SECOND)),
    (Gamma(FIRST, SECOND), stats.gamma(FIRST, scale=1 / SECOND)),
    (StudentT(FIRST, -SECOND, SECOND), stats.t(FIRST, -SECOND, SECOND)),
]


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_density_cdf_and_quantile_agree_with_scipy(ours, theirs):
    levels = np.linspace(0.001, 0.999, 9)[:, None]
    values = ours.quantile(levels)
    np.testing.assert_allclose(values, theirs.ppf(levels), rtol=1e-10)
    np.testing.assert_allclose(ours.cdf(values), theirs.cdf(values), rtol=1e-9)
    np.testing.assert_allclose(ours.density(values), theirs.pdf(values), rtol=1e-7)


def test_density_at_and_past_the_edges():
    density = Beta(np.array(1.0), np.array(4.0)).density(np.array([-1, 0, 1, 2]))
    assert density == pytest.approx([0, 4, 0, 0])


def test_the_left_tail_of_a_large_gamma_is_exact():
    # From mpmath. SciPy's gammainc gives a quarter of it.
    assert Gamma(np.array(1e9), np.array(1.0)).cdf(np.array(1e9 - 145_000)) == pytest.approx(
        2.264357796946048e-06, rel=1e-9
    )


def test_reading_a_config_loads_no_numerical_library():
    code = "import sys, abtransforms.config; print('numpy' in sys.modules or 'scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
