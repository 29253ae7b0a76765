"""The distribution of the lift, (challenger - control) / |control|, by integration over the control."""

import numpy as np

from abtransforms.stats.arrays import Flags, Floats
from abtransforms.stats.distributions import Distribution
from abtransforms.stats.quadrature import Panels, ladder, lay_panels, running_total, total

SMOOTH_ORDER = 16
"""A density that runs out at its ceiling with at least this power is as good as smooth there."""
CEILING_STEPS = np.arange(0, 19.0, 3.0)
"""Cuts up from the peak of any other, each twenty times closer to the ceiling."""


def is_needle(control: Distribution, challenger: Distribution) -> Flags:
    """Where the challenger is so much narrower that the rounding of its values shows in its density."""
    ours, theirs = (posterior.spread / np.abs(posterior.mean) for posterior in (control, challenger))
    return 300 * theirs < np.minimum(ours, 1)


def is_rough(control: Distribution, challenger: Distribution) -> Flags:
    """Where the challenger's CDF must come from its special function, not from summing its density."""
    ends_abruptly = np.minimum(control.ceiling_order, challenger.ceiling_order) < SMOOTH_ORDER
    return ends_abruptly | is_needle(control, challenger)


def ratio_cdf(control: Distribution, challenger: Distribution, ratio: Floats, *, rough: bool) -> Floats:
    """P(1 + lift <= ratio) and its first two derivatives, stacked. `ratio` is shaped (ratios, pairs)."""
    cuts = _cuts(control, challenger, ratio, rough=rough)
    results = np.empty((3, *ratio.shape))
    for block, panels in lay_panels(cuts, control.outline.low, control.outline.high, curves=len(ratio)):
        ratios = ratio.take(block, axis=1)
        results[..., block] = _integrate(control[block], challenger[block], ratios, panels, rough=rough)
    return results


def _integrate(
    control: Distribution, challenger: Distribution, ratio: Floats, panels: Panels, *, rough: bool
) -> tuple[Floats, Floats, Floats]:
    offsets = panels.offsets(control.outline.peak)
    masses = control.axis_density(offsets) * panels.weights
    value = control.from_axis(control.outline.peak + offsets)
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
    low, high = control.outline.low, control.outline.high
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
    peak, _, bend, width, low, high = posterior.outline
    cuts = ladder(bend, width, low, high)
    # Steps wholly past an end ask for nothing, so that a pair's panels do not depend on its neighbours.
    cuts[:-1][cuts[1:] <= low] = np.nan
    cuts[1:][cuts[:-1] >= high] = np.nan
    if not rough:
        return cuts
    steps = np.where(posterior.ceiling_order < SMOOTH_ORDER, peak + CEILING_STEPS[:, None], np.nan)
    steps[1:][steps[:-1] >= high] = np.nan
    return np.concatenate([cuts, np.full_like(steps[:1], np.nan), steps])
