"""Densities sampled at even steps, for drawing. Every probability in print comes from the tables instead."""

from typing import NamedTuple

import numpy as np

from abtransforms.stats.arrays import Floats
from abtransforms.stats.distributions import Distribution

POINTS = 61
REACH = 4.5  # standard deviations each way


class Curve(NamedTuple):
    values: Floats
    density: Floats


def densities(posteriors: Distribution) -> list[Curve]:
    """One curve for each posterior, on a grid of its own so that a narrow peak is not stepped over."""
    low, high = (
        np.clip(posteriors.mean + side * REACH * posteriors.spread, *posteriors.support) for side in (-1, 1)
    )
    # Midpoints, since a density may be infinite at the edge of its support.
    values = low + (high - low) * (np.arange(POINTS)[:, None] + 0.5) / POINTS
    return list(map(Curve, values.T, posteriors.density(values).T))


def difference(variant: Distribution, control: Distribution) -> Curve:
    """The density of variant - control, on a grid that has a point at 0 if it spans 0."""
    step = 2 * REACH * np.hypot(variant.spread, control.spread) / (POINTS - 1)
    # The narrower one may fit in a single cell, whose middle must then be its mean.
    origin = min(variant, control, key=lambda posterior: float(posterior.spread)).mean
    edges = np.arange(POINTS + 1) - POINTS / 2
    middles, masses = [], []
    for posterior in variant, control:
        middles.append(np.round((posterior.mean - origin) / step))
        masses.append(np.diff(posterior.cdf(origin + step * (middles[-1] + edges))))
    values = step * (middles[0] - middles[1] + edges[:-1] + 0.5)
    return Curve(values, np.correlate(masses[0], masses[1], "same") / step)
