"""What a posterior must offer to be ranked, whatever its family."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import special

from abtransforms.stats.arrays import Flags, Floats

DEPTH = 30.0
"""Tails are followed until they hold about exp(-DEPTH), or 1e-13, of the mass."""

TINY = 1e-300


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

    def map(self, change: Callable[[Floats], Floats]) -> Self:
        """The same family, with `change` applied to each array of parameters."""
        return type(self)(*(change(values) for values in self.parameters.values()))

    def __getitem__(self, index: Any) -> Self:
        return self.map(lambda values: values[index])

    def where_exists(self) -> Self:
        """The same, with every parameter NaN where there is no proper distribution."""
        exists = self.exists
        return self.map(lambda values: np.where(exists, values, np.nan))

    def density(self, value: Floats) -> Floats:
        low, high = self.support
        inside = np.clip(value, low + TINY, np.nextafter(high, 0))
        with np.errstate(all="ignore"):
            on_axis = self.axis_density(self.to_axis(inside) - self.peak)
            return on_axis / self.stretch(inside) * ((value >= low) & (value <= high))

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

    @cached_property
    def peak(self) -> Floats:
        """Where the density on the axis is highest, which in every family here is at the mean."""
        return self.to_axis(self.mean)

    @abstractmethod
    def axis_density(self, offset: Floats) -> Floats: ...

    def deviation(self, offset: Floats) -> Floats:
        """The value at an offset, less the mean."""
        return self.from_axis(self.peak + offset) - self.mean

    @property
    @abstractmethod
    def bend(self) -> tuple[Floats, Floats]:
        """Where on the axis the density bends most, and how wide a panel can be there."""

    @property
    @abstractmethod
    def ends(self) -> tuple[Floats, Floats]:
        """Places on the axis beyond which no mass is left to speak of."""

    def tail_deviation(self, offset: Floats) -> Floats:
        """The integral of |value - mean| over the tail past an end, which only heavy tails leave above 0."""
        return np.zeros_like(offset)

    @property
    def meets_ceiling(self) -> Flags:
        """Where the density runs into the top of its support, and so is not smooth in the plain value."""
        return np.zeros_like(self.exists)


def stirling_error(x: Floats) -> Floats:
    """log Γ(x) less Stirling's formula. Densities built on it keep their digits at a billion units."""
    inverse_square = 1 / (x * x)
    series = np.polyval([1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12], inverse_square) / x
    direct = special.gammaln(x) - (x - 0.5) * np.log(x) + x - 0.5 * np.log(2 * np.pi)
    return np.where(x > 15, series, direct)
