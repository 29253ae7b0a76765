"""How surprising a split of units is, given the shares that were planned."""

import numpy as np
from scipy.special import betainc, chdtrc

from abtransforms.stats.arrays import Floats, Integers

LIMIT = 0.001


def pearson_p_value(statistic: Floats, degrees: Integers | int) -> Floats:
    """The upper tail of chi-square; 1 where there was nothing to test."""
    return np.where(degrees > 0, chdtrc(np.maximum(degrees, 1), statistic), 1.0)


def binomial_p_value(units: Floats, size: Floats, share: Floats) -> Floats:
    """Twice the smaller tail of `units` out of `size`, exactly."""
    at_least = np.where(units > 0, betainc(np.maximum(units, 1), size - units + 1, share), 1.0)
    at_most = np.where(units < size, betainc(np.maximum(size - units, 1), units + 1, 1 - share), 1.0)
    return np.asarray(np.minimum(1.0, 2 * np.minimum(at_least, at_most)))
