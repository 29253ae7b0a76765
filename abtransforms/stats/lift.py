"""The distribution of the lift, (challenger - control) / |control|, by integration over the control."""

import numpy as np

from abtransforms.stats.arrays import Flags, Floats
from abtransforms.stats.distributions import Distribution
from abtransforms.stats.distributions.base import DEPTH
from abtransforms.stats.quadrature import Panels, ladder, lay_panels, running_total, total

CEILING_STEPS = np.arange(0, DEPTH + 1, 2.5)
"""Cuts up from the peak of a density that meets its ceiling, each twelve times closer to it."""


def is_rough(control: Distribution, challenger: Distribution) -> Flags:
    """Where the challenger's density cannot be followed from the control's axis: it ends, or is a needle."""
    needle = 300 * challenger.spread / np.abs(challenger.mean) < np.fmin(
        control.spread / np.abs(control.mean), 1
    )
    return control.meets_ceiling | challenger.meets_ceiling | needle


def ratio_cdf(control: Distribution, challenger: Distribution, ratio: Floats, *, rough: bool) -> Floats:
    """P(1 + lift <= ratio) and its first two derivatives, stacked. `ratio` is shaped (ratios, pairs)."""
    low, high = control.ends
    cuts = _cuts(control, challenger, ratio, rough=rough)
    results = np.empty((3, *ratio.shape))
    for block, panels in lay_panels(cuts, low, high, curves=len(ratio)):
        results[..., block] = _integrate(
            control[block], challenger[block], ratio[:, block], panels, rough=rough
        )
    return results


def _integrate(
    control: Distribution, challenger: Distribution, ratio: Floats, panels: Panels, *, rough: bool
) -> tuple[Floats, Floats, Floats]:
    offsets = panels.offsets(control.peak)
    masses = control.axis_density(offsets) * panels.weights
    value = control.from_axis(control.peak + offsets)
    slope = _slope(ratio, value)
    needed = slope * value
    density = challenger.density(needed)
    if rough:
        below = challenger.cdf(needed)
    else:
        first = control.from_axis(panels.edges[0])
        start = challenger.cdf(_slope(ratio, first) * first)
        below = running_total(density * slope * (control.stretch(value) * panels.weights), start)
    size = np.abs(value)
    density *= masses * size
    return total(masses * below), total(density), total(density * size * challenger.log_density_slope(needed))


def _slope(ratio: Floats, value: Floats) -> Floats:
    """The challenger's value that gives this ratio, as a multiple of the control's value."""
    negative = value < 0
    return np.where(negative, 2 - ratio, ratio) if negative.any() else ratio


def _cuts(control: Distribution, challenger: Distribution, ratio: Floats, *, rough: bool) -> Floats:
    """The ladders of the control, and of the challenger as each ratio maps it on to the control's axis."""
    low, high = control.ends
    theirs = challenger.from_axis(_own_cuts(challenger, rough=rough))[:, None]
    ladders = [_own_cuts(control, rough=rough)[:, None], control.to_axis(theirs / ratio)]
    if control.support[0] < 0:
        kink = np.zeros((2, 1, len(low)))
        mirrored = np.where(low < 0, theirs / (2 - ratio), np.nan)
        ladders = [ladders[0], np.where(high > 0, ladders[1], np.nan), mirrored, kink]
    longest = max(map(len, ladders))
    padded = [
        np.concatenate([cuts, np.full((longest - len(cuts), *cuts.shape[1:]), np.nan)]) for cuts in ladders
    ]
    return np.concatenate(padded, axis=1)


def _own_cuts(posterior: Distribution, *, rough: bool) -> Floats:
    low, high = posterior.ends
    cuts = ladder(*posterior.bend, low, high)
    # Steps wholly past an end ask for nothing, so that a pair's panels do not depend on its neighbours.
    cuts[:-1][cuts[1:] <= low] = np.nan
    cuts[1:][cuts[:-1] >= high] = np.nan
    if not rough:
        return cuts
    steps = posterior.peak + CEILING_STEPS[:, None]
    steps[1:][steps[:-1] >= high] = np.nan
    return np.concatenate(
        [cuts, np.full_like(steps[:1], np.nan), np.where(posterior.meets_ceiling, steps, np.nan)]
    )
