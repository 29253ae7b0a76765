"""The posterior of a mean count, integrated over its logarithm."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from abtransforms.stats.arrays import Flags, Floats
from abtransforms.stats.distributions.base import Outline, stirling_error
from abtransforms.stats.distributions.log_concave import LogConcave, is_shape


@dataclass(frozen=True)
class Gamma(LogConcave):
    shape: Floats
    rate: Floats

    name = "gamma"
    support = (0.0, np.inf)

    @property
    def exists(self) -> Flags:
        return is_shape(self.shape) & (self.rate > 1e-150) & (self.rate < 1e150)

    @cached_property
    def mean(self) -> Floats:
        return self.shape / self.rate

    @property
    def spread(self) -> Floats:
        return np.sqrt(self.shape) / self.rate

    def cdf(self, value: Floats) -> Floats:
        # As the limit of a Beta, since gammainc is off by up to 2e-6 in the left tail of large shapes.
        return np.asarray(special.betainc(self.shape, 1e32, np.clip(value * self.rate / 1e32, 0, 1)))

    def quantile(self, probability: Floats | float) -> Floats:
        return special.gammaincinv(self.shape, probability) / self.rate

    def sample(self, generator: np.random.Generator, draws: int) -> Floats:
        return generator.gamma(self.shape, 1 / self.rate, (draws, *self.shape.shape))

    def log_density_slope(self, value: Floats) -> Floats:
        return (self.shape - 1) / value - self.rate

    @property
    def normalising_power(self) -> Floats:
        return np.full_like(self.shape, 1 / 3)

    @staticmethod
    def to_axis(value: Floats) -> Floats:
        return np.log(value)

    @staticmethod
    def from_axis(place: Floats) -> Floats:
        return np.exp(place)

    @staticmethod
    def stretch(value: Floats) -> Floats:
        return value

    def _outline(self) -> Outline:
        return self._outline_from(
            peak=np.log(self.mean),
            height=np.sqrt(self.shape / (2 * np.pi)) * np.exp(-stirling_error(self.shape)),
            bend=np.log((self.shape + 1) / self.rate),
            length=1 / np.sqrt(self.shape + 1),
        )

    def _fall(self, offset: Floats) -> Floats:
        return self.shape * (offset - np.expm1(offset))

    def _fall_slope(self, offset: Floats) -> Floats:
        return -self.shape * np.expm1(offset)
