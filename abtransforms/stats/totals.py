"""Sufficient statistics: all that the models need to know about the data."""

from dataclasses import dataclass

import numpy as np

from abtransforms.stats.arrays import Floats, Integers


@dataclass(frozen=True)
class Totals:
    """Arrays shaped (comparisons, variants). Counts may be fractional, and NaN marks what is unknown.

    Pooled values are shaped (comparisons, 1), so that they broadcast over the variants.
    """

    units: Floats
    total: Floats
    variance: Floats

    def __getitem__(self, rows: Integers) -> "Totals":
        return Totals(self.units[rows], self.total[rows], self.variance[rows])

    @property
    def mean(self) -> Floats:
        return _ratio(self.total, self.units)

    @property
    def pooled_mean(self) -> Floats:
        return _ratio(_over_variants(self.total), _over_variants(self.units))

    @property
    def pooled_variance(self) -> Floats:
        """The variance within variants, each weighted by its degrees of freedom."""
        degrees = np.where((self.units > 1) & (self.variance >= 0), self.units - 1, 0.0)
        return _ratio(_over_variants(degrees * self.variance), _over_variants(degrees))

    @property
    def borrowed_variance(self) -> Floats:
        """Each variant's own variance or, where that is 0 and would claim certainty, the pooled one."""
        return np.where(self.variance == 0, self.pooled_variance, self.variance)

    @property
    def dispersion(self) -> Floats:
        """How many times more the counts vary than Poisson counts would: at least 1, and 1 if unknown."""
        return np.fmax(1.0, _ratio(self.pooled_variance, self.pooled_mean))


def _over_variants(values: Floats) -> Floats:
    return np.asarray(np.nansum(values, axis=-1, keepdims=True))


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)
