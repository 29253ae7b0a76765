"""The posterior of a conversion rate, integrated over its logit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from abtransforms.stats.arrays import Flags, Floats
from abtransforms.stats.distributions.base import Outline, stirling_error
from abtransforms.stats.distributions.log_concave import LogConcave, is_shape


@dataclass(frozen=True)
class Beta(LogConcave):
    alpha: Floats
    beta: Floats

    name = "beta"
    support = (0.0, 1.0)

    @property
    def exists(self) -> Flags:
        return is_shape(self.alpha) & is_shape(self.beta)

    @cached_property
    def mean(self) -> Floats:
        return self.alpha / (self.alpha + self.beta)

    @property
    def spread(self) -> Floats:
        size = self.alpha + self.beta
        return np.sqrt(self.alpha * self.beta / (size + 1)) / size

    def cdf(self, value: Floats) -> Floats:
        return np.asarray(special.betainc(self.alpha, self.beta, np.clip(value, 0, 1)))

    def quantile(self, probability: Floats | float) -> Floats:
        return np.asarray(special.betaincinv(self.alpha, self.beta, probability))

    def sample(self, generator: np.random.Generator, draws: int) -> Floats:
        return generator.beta(self.alpha, self.beta, (draws, *self.alpha.shape))

    def log_density_slope(self, value: Floats) -> Floats:
        return (self.alpha - 1) / value - (self.beta - 1) / (1 - value)

    @property
    def normalising_power(self) -> Floats:
        return (2 * self.alpha + self.beta) / (3 * self.beta)

    @staticmethod
    def to_axis(value: Floats) -> Floats:
        return np.log(value / (1 - value))

    @staticmethod
    def from_axis(place: Floats) -> Floats:
        return special.expit(place)

    @staticmethod
    def stretch(value: Floats) -> Floats:
        return value * (1 - value)

    @property
    def ceiling_order(self) -> Floats:
        return self.beta

    def _outline(self) -> Outline:
        alpha, beta = self.alpha, self.beta
        errors = stirling_error(np.array([alpha + beta, alpha, beta]))
        return self._outline_from(
            peak=np.log(alpha / beta),
            height=np.sqrt(self.mean * beta / (2 * np.pi)) * np.exp(errors[0] - errors[1] - errors[2]),
            bend=np.log((alpha + 1) / (beta + 1)),
            length=np.sqrt(1 / (alpha + 1) + 1 / (beta + 1)),
        )

    def _fall(self, offset: Floats) -> Floats:
        # Seen from the rarer outcome, the two terms that cancel are as small as they can be.
        rarer, size = np.minimum(self.alpha, self.beta), self.alpha + self.beta
        if (self.alpha > self.beta).any():
            offset = offset * np.where(self.alpha > self.beta, -1.0, 1.0)
        growth = np.log1p(rarer / size * np.expm1(offset))
        if (rarer < 0.1).any():  # Only such tails are long enough for expm1 to overflow.
            growth = np.where(np.isinf(growth), offset + np.log(rarer / size), growth)
        return rarer * offset - size * growth

    def _fall_slope(self, offset: Floats) -> Floats:
        place = np.log(self.alpha / self.beta) + offset
        return self.alpha * special.expit(-place) - self.beta * special.expit(place)
