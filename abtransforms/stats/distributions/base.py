"""What a posterior must offer to be ranked, whatever its family."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import special

from abtransforms.stats.arrays import Flags, Floats

DEPTH = 30.0
"""Tails are followed until they hold about exp(-DEPTH), or 1e-13, of the mass."""

TINY = 1e-300


class Outline(NamedTuple):
    """The landmarks of a density on its axis."""

    peak: Floats  # which in every family here is at the mean
    height: Floats  # of the peak
    bend: Floats  # where the density turns most sharply
    width: Floats  # of the widest panel that can follow that turn
    low: Floats  # beyond these two, no mass is left to speak of
    high: Floats


@dataclass(frozen=True)
class Distribution(ABC):
    """An array of distributions, whose fields are arrays of parameters. Every method broadcasts over them.

    Integration happens on an *axis* on which the density is smooth and unbounded: the logit of a rate, say.
    Places on it are given as offsets from the peak, which keeps their digits when the peak is narrow.
    """

    name: ClassVar[str]
    support: ClassVar[tuple[float, float]]

    @classmethod
    def parameter_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @property
    def parameters(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in self.parameter_names()}

    def __getitem__(self, index: Any) -> Self:
        """Some of the distributions. They inherit their outlines, which are worked out only once."""
        rows = np.ascontiguousarray(self._table[:, *np.index_exp[index]])
        count = len(rows) - len(Outline._fields)
        part = type(self)(*rows[:count])
        vars(part).update(_table=rows, outline=Outline(*rows[count:]))
        return part

    @cached_property
    def _table(self) -> Floats:
        return np.array([*self.parameters.values(), *self.outline])

    def where_exists(self) -> Self:
        """The same, with every parameter NaN where there is no proper distribution."""
        exists = self.exists
        return type(self)(*(np.where(exists, values, np.nan) for values in self.parameters.values()))

    def density(self, value: Floats) -> Floats:
        low, high = self.support
        inside = np.clip(value, low + TINY, np.nextafter(high, 0))
        with np.errstate(all="ignore"):
            density = self.axis_density(self.to_axis(inside) - self.outline.peak) / self.stretch(inside)
        return density * ((value >= low) & (value <= high))

    @cached_property
    def outline(self) -> Outline:
        with np.errstate(all="ignore"):
            return self._outline()

    @abstractmethod
    def _outline(self) -> Outline: ...

    @property
    @abstractmethod
    def exists(self) -> Flags:
        """Where the parameters describe a proper distribution."""

    @property
    @abstractmethod
    def mean(self) -> Floats: ...

    @property
    @abstractmethod
    def spread(self) -> Floats:
        """The standard deviation, or a like measure where that may be infinite."""

    @abstractmethod
    def cdf(self, value: Floats) -> Floats: ...

    @abstractmethod
    def quantile(self, probability: Floats | float) -> Floats: ...

    @abstractmethod
    def sample(self, generator: np.random.Generator, draws: int) -> Floats:
        """Random values, with the draws as a new first dimension."""

    @abstractmethod
    def log_density_slope(self, value: Floats) -> Floats: ...

    @property
    @abstractmethod
    def normalising_power(self) -> Floats:
        """The power of the variable that is closest to normal. It only guides first guesses."""

    @staticmethod
    @abstractmethod
    def to_axis(value: Floats) -> Floats: ...

    @staticmethod
    @abstractmethod
    def from_axis(place: Floats) -> Floats: ...

    @staticmethod
    @abstractmethod
    def stretch(value: Floats) -> Floats | float:
        """The derivative of `from_axis`, in terms of its result."""

    @abstractmethod
    def axis_density(self, offset: Floats) -> Floats: ...

    def deviation(self, offset: Floats) -> Floats:
        """The value at an offset, less the mean."""
        return self.from_axis(self.outline.peak + offset) - self.mean

    def tail_deviation(self, offset: Floats) -> Floats:
        """The integral of |value - mean| over the tail past an end, which only heavy tails leave above 0."""
        return np.zeros_like(offset)

    @property
    def ceiling_order(self) -> Floats:
        """The power of the distance with which the mass runs out at the top of the support, if it has one."""
        return np.full_like(self.mean, np.inf)


def stirling_error(x: Floats) -> Floats:
    """log Γ(x) less Stirling's formula. Densities built on it keep their digits at a billion units."""
    square = x * x
    series = (1 / 12 - (1 / 360 - (1 / 1260 - (1 / 1680 - 1 / 1188 / square) / square) / square) / square) / x
    direct = special.gammaln(x) - (x - 0.5) * np.log(x) + x - 0.5 * np.log(2 * np.pi)
    return np.where(x > 15, series, direct)
