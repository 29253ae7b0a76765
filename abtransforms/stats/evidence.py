"""Evidence that stays valid however often it is looked at.

A z-score is clear once it passes the boundary of Robbins and Siegmund (1970): a likelihood ratio mixed
evenly over all positive effects, watched from a first look onwards. It needs no guess at the effect's size.
"""

import numpy as np
from scipy.special import log_ndtr, ndtr

from abtransforms.stats.arrays import Floats

HIGHEST_Z = 12.0


def boundary(alpha: Floats, growth: Floats) -> Floats:
    """The z-score that an effect of 0 ever passes with chance `alpha`.

    `growth` is the data at this look, as a multiple of the data at the first.
    """
    levels, which = np.unique(alpha, return_inverse=True)
    first = _first_boundary(levels)[which]
    height = first**2 + 2 * log_ndtr(first) + np.log(growth)
    z = np.sqrt(np.maximum(height, 0))
    for _ in range(3):  # the correction is tiny and shrinks a hundredfold each time
        z = np.sqrt(height - 2 * log_ndtr(z))
    return np.asarray(z)


def growth_needed(z: Floats, alpha: Floats, growth: Floats) -> Floats:
    """How many times today's data would bring `z` to the boundary, if the effect stays as it is."""
    z, factor = np.maximum(np.abs(z), 1e-3), np.ones_like(z)
    for _ in range(4):
        factor = np.maximum(1, (boundary(alpha, growth * factor) / z) ** 2)
    return factor


def _first_boundary(alpha: Floats) -> Floats:
    """The boundary at the first look, read from a table of its false-alarm rate."""
    z = np.linspace(HIGHEST_Z, 0, 1201)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    rate = ndtr(-z) + density * (z + density / ndtr(z))
    return np.asarray(np.interp(np.log(alpha), np.log(rate), z))
