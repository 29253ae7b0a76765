"""The posterior of a continuous mean, integrated as it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from abtransforms.stats.arrays import Flags, Floats
from abtransforms.stats.distributions.base import DEPTH, Distribution, Outline, stirling_error
from abtransforms.stats.quadrature import panel_width


@dataclass(frozen=True)
class StudentT(Distribution):
    degrees: Floats
    centre: Floats
    scale: Floats

    name = "student_t"
    support = (-np.inf, np.inf)

    @property
    def exists(self) -> Flags:
        # Below a quarter of a degree, the tails reach past what floating point can square.
        in_range = (
            (self.degrees >= 0.25) & (self.degrees <= 1e15) & (np.abs(self.centre) + self.scale < 1e150)
        )
        return in_range & (self.scale > 0)

    @property
    def mean(self) -> Floats:
        """The centre, also at one degree of freedom, where strictly it is only the median."""
        return self.centre

    @cached_property
    def spread(self) -> Floats:
        # No peak is narrower than the rounding of its own centre.
        return np.maximum(self.scale, 1e-15 * np.abs(self.centre))

    def cdf(self, value: Floats) -> Floats:
        return special.stdtr(self.degrees, (value - self.centre) / self.spread)

    def quantile(self, probability: Floats | float) -> Floats:
        return self.centre + self.scale * special.stdtrit(self.degrees, probability)

    def sample(self, generator: np.random.Generator, draws: int) -> Floats:
        return self.centre + self.scale * generator.standard_t(self.degrees, (draws, *self.degrees.shape))

    def log_density_slope(self, value: Floats) -> Floats:
        offset = value - self.centre
        return -(self.degrees + 1) * offset / (self.degrees * self.spread**2 + offset**2)

    @property
    def normalising_power(self) -> Floats:
        return np.ones_like(self.centre)

    @staticmethod
    def to_axis(value: Floats) -> Floats:
        return value

    @staticmethod
    def from_axis(place: Floats) -> Floats:
        return place

    @staticmethod
    def stretch(value: Floats) -> float:
        return 1.0

    def axis_density(self, offset: Floats) -> Floats:
        squared = np.square(offset / (self.spread * np.sqrt(self.degrees)))
        return self.outline.height * np.exp(-(self.degrees + 1) / 2 * np.log1p(squared))

    def deviation(self, offset: Floats) -> Floats:
        return offset

    def tail_deviation(self, offset: Floats) -> Floats:
        tail = (self.degrees * self.spread**2 + offset**2) * self.axis_density(offset) / (self.degrees - 1)
        return np.where(self.degrees > 1, tail, np.inf)

    def _outline(self) -> Outline:
        degrees, centre = self.degrees, self.centre
        errors = stirling_error(np.array([degrees + 1, degrees]) / 2)
        log_height = degrees / 2 * np.log1p(1 / degrees) - 0.5 + errors[0] - errors[1]
        height = np.exp(log_height) / (np.sqrt(2 * np.pi) * self.spread)
        width = self.spread * panel_width(1.0, limit=3.5 * np.sqrt(degrees))
        # Deeper than for rates, because a loss counts the missing mass in units that may be large.
        reach = self.spread * np.sqrt(degrees * np.expm1(2 * (DEPTH + 6) / degrees))
        return Outline(centre, height, centre, width, centre - reach, centre + reach)
