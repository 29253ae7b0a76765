"""What Beta and Gamma share: on their axes, the log of the density is concave."""

from abc import abstractmethod

import numpy as np

from abtransforms.stats.arrays import Flags, Floats
from abtransforms.stats.distributions.base import DEPTH, Distribution, Outline
from abtransforms.stats.quadrature import panel_width


def is_shape(values: Floats) -> Flags:
    """Where a shape parameter is one whose density floating point can trace."""
    return (values >= 1e-12) & (values <= 1e15)


class LogConcave(Distribution):
    @abstractmethod
    def _fall(self, offset: Floats) -> Floats:
        """The log density on the axis, less that at the peak."""

    @abstractmethod
    def _fall_slope(self, offset: Floats) -> Floats: ...

    def axis_density(self, offset: Floats) -> Floats:
        return self.outline.height * np.exp(self._fall(offset))

    def _outline_from(self, peak: Floats, height: Floats, bend: Floats, length: Floats) -> Outline:
        """`length` is that of the bend, which lies away from the peak when a shape is below 1."""
        reach = np.sqrt(2 * DEPTH) * length
        ends = np.array([np.minimum(bend - peak, 0) - reach, np.maximum(bend - peak, 0) + reach])
        for _ in range(2):  # On a concave curve Newton's steps stay outside the root, which is the safe side.
            ends -= (self._fall(ends) + DEPTH) / self._fall_slope(ends)
        return Outline(peak, height, bend, panel_width(length, limit=5.5), *(peak + ends))
