"""What Beta and Gamma share: on their axes, the log of the density is concave."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from abtransforms.stats.arrays import Floats
from abtransforms.stats.distributions.base import DEPTH, Distribution
from abtransforms.stats.quadrature import panel_width


class LogConcave(Distribution):
    @property
    @abstractmethod
    def _height(self) -> Floats:
        """The density on the axis at its peak."""

    @abstractmethod
    def _fall(self, offset: Floats) -> Floats:
        """The log density on the axis, less that at the peak."""

    @abstractmethod
    def _fall_slope(self, offset: Floats) -> Floats: ...

    @property
    @abstractmethod
    def _knee(self) -> tuple[Floats, Floats]:
        """Where the log density turns down, and over what length. Below shape 1 that is not at the peak."""

    def axis_density(self, offset: Floats) -> Floats:
        return self._height * np.exp(self._fall(offset))

    @cached_property
    def bend(self) -> tuple[Floats, Floats]:
        place, length = self._knee
        return place, panel_width(length, limit=5.5)

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        place, length = self._knee
        knee, reach = place - self.peak, np.sqrt(2 * DEPTH) * length
        offsets = np.stack([np.minimum(knee, 0) - reach, np.maximum(knee, 0) + reach])
        for _ in range(2):  # On a concave curve Newton's steps stay outside the root, which is the safe side.
            offsets -= (self._fall(offsets) + DEPTH) / self._fall_slope(offsets)
        return self.peak + offsets[0], self.peak + offsets[1]
