"""Densities sampled at even steps, for drawing. Every probability in print comes from the tables instead."""

from typing import NamedTuple

import numpy as np
from scipy import special

from abtransforms.stats.arrays import Floats
from abtransforms.stats.distributions import Distribution

POINTS = 61
REACH = 4.5  # standard deviations each way
SCORES = np.linspace(-4, 4, 41)  # normal scores, over which the trapezoid rule converges fast
WEIGHTS = special.softmax(-(SCORES**2) / 2)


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
    values = step * (np.round((variant.mean - control.mean) / step) + np.arange(POINTS) - POINTS // 2)
    # Averaging the wider density over the narrower one's quantiles leaves a smooth integrand.
    narrow, wide, sign = (control, variant, 1) if control.spread < variant.spread else (variant, control, -1)
    nodes = narrow.quantile(special.ndtr(SCORES))
    return Curve(values, wide.density(nodes + sign * values[:, None]) @ WEIGHTS)
