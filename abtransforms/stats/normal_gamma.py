"""The conjugate update for a mean whose variance is unknown too."""

import numpy as np

from abtransforms.stats.distributions import StudentT
from abtransforms.stats.totals import Totals


def posterior_of_mean(
    totals: Totals, *, mean: float = 0.0, units: float = 0.0, shape: float = -0.5, rate: float = 0.0
) -> StudentT:
    """The defaults are the limit in which the Normal-Gamma prior becomes the reference prior."""
    with np.errstate(all="ignore"):
        weight, degrees = units + totals.units, 2 * shape + totals.units
        within = np.where(totals.units > 1, (totals.units - 1) * totals.borrowed_variance, 0.0)
        from_prior = np.where(
            totals.units > 0, units * totals.units / weight * (totals.mean - mean) ** 2, 0.0
        )
        scale = np.sqrt((2 * rate + within + from_prior) / (degrees * weight))
        return StudentT(degrees, (units * mean + totals.total) / weight, scale)
