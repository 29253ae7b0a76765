"""The one integration routine: Gauss-Legendre panels, cut to the scale of every distribution involved.

Problems lie along the last dimension of each array, so that NumPy's inner loops are long.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre

from abtransforms.stats.arrays import Floats, Integers

ORDER = 32
"""Nodes in a panel."""
NORMAL_WIDTH = 10.0
"""How many standard deviations of a normal density times a like CDF one panel integrates to 1e-13."""
GROWTH = 8.0
"""How many times further each cut of a ladder lies from its middle."""
BLOCK = 24_000
"""Values computed at a time: few enough to stay in the processor's cache, and for BLAS to use one thread."""


def _unit_panel() -> tuple[Floats, Floats, Floats]:
    """Nodes and weights on [0, 1], and the matrix from weighted values to the integral up to each node."""
    nodes, weights = legendre.leggauss(ORDER)
    to_series = np.linalg.inv(legendre.legvander(nodes, ORDER - 1))
    running = legendre.legvander(nodes, ORDER) @ legendre.legint(to_series, lbnd=-1)
    return (nodes + 1) / 2, weights / 2, running / weights


NODES, WEIGHTS, RUNNING = _unit_panel()


def panel_width(length: Floats | float, limit: Floats | float) -> Floats:
    """The widest panel for a bell with this standard deviation, whose departure from normal sets a limit."""
    return np.asarray(1 / np.hypot(1 / (NORMAL_WIDTH * length), 1 / limit))


def ladder(middle: Floats, width: Floats, low: Floats, high: Floats) -> Floats:
    """Cuts, along a new first dimension, from `width` beside the middle out past both ends."""
    reach = np.max(np.maximum(high - middle, middle - low) / width, initial=1)
    rungs = GROWTH ** np.arange(np.ceil(np.log(reach) / np.log(GROWTH)) + 1)
    return np.asarray(middle + np.multiply.outer(np.concatenate([-rungs[::-1], [0], rungs]), width))


@dataclass(frozen=True)
class Panels:
    """Adjoining panels for some problems. Values at the nodes are shaped (panels, nodes, any, problems)."""

    edges: Floats

    @cached_property
    def _widths(self) -> Floats:
        return (self.edges[1:] - self.edges[:-1])[:, None, None]

    @cached_property
    def weights(self) -> Floats:
        return self._widths * WEIGHTS[:, None, None]

    def offsets(self, origin: Floats) -> Floats:
        """The nodes less an origin, which is taken off first so that narrow panels keep their digits."""
        return (self.edges[:-1, None, None] - origin) + self._widths * NODES[:, None, None]


def total(masses: Floats) -> Floats:
    """The integral over all panels, from values at the nodes times their weights."""
    return np.asarray(masses.sum(axis=(0, 1)))


def running_total(masses: Floats, start: Floats | float) -> Floats:
    """`start` plus the integral up to each node: a CDF for the price of a matrix product."""
    within = (RUNNING @ masses.reshape(len(masses), ORDER, -1)).reshape(masses.shape)
    for panel, its_masses in zip(within, masses, strict=True):
        panel += start
        start = start + its_masses.sum(axis=0)
    return within


def lay_panels(
    cuts: Floats, low: Floats, high: Floats, *, curves: int, fineness: float = 1.0
) -> Iterator[tuple[Integers, Panels]]:
    """Cover each problem's range with few panels, and yield blocks of problems that need equally many.

    `cuts` is shaped (cuts, ladders, problems). No panel is wider than any step of a ladder that it overlaps,
    divided by `fineness`. So a step of no width forces an edge, and one with a NaN asks for nothing.
    """
    starts, stops = (side.reshape(-1, len(low)) for side in (cuts[:-1], cuts[1:]))
    starts, stops = np.minimum(starts, stops), np.maximum(starts, stops)
    widths = (stops - starts) / fineness
    problems, edges = np.arange(len(low)), [low]
    while True:
        here = edges[-1]
        allowed = np.fmin.reduce(np.where(stops > here, np.maximum(starts, here + widths), np.inf))
        edges.append(np.minimum(np.maximum(allowed, np.nextafter(here, np.inf)), high))
        unfinished = edges[-1] < high
        if unfinished.all():
            continue
        laid = np.array(edges)
        finished = np.flatnonzero(~unfinished)
        size = max(1, BLOCK // (ORDER * curves * (len(edges) - 1)))
        for first in range(0, len(finished), size):
            block = finished[first : first + size]
            yield problems[block], Panels(laid.take(block, axis=1))
        if not unfinished.any():
            return
        problems, high, laid, starts, stops, widths = (
            values.compress(unfinished, axis=-1) for values in (problems, high, laid, starts, stops, widths)
        )
        edges = list(laid)
