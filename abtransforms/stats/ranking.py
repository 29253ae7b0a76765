"""Which variant is best: exact probabilities and expected losses."""

from typing import NamedTuple

import numpy as np

from abtransforms.stats.arrays import Floats
from abtransforms.stats.distributions import Distribution
from abtransforms.stats.quadrature import Panels, ladder, lay_panels, running_total, total

NEVER_ZERO = 1e-150
"""Where each CDF starts, so that it can be divided out of a product again."""


class Ranking(NamedTuple):
    p_best: Floats
    p_beats_first: Floats
    expected_loss: Floats


def rank(posterior: Distribution, direction: float) -> Ranking:
    """Rank posteriors shaped (variants, comparisons), which all exist. Direction -1 favours the lowest."""
    outline = posterior.outline
    ends = direction * np.concatenate([outline.low, outline.high])
    low, high = ends.min(axis=0), ends.max(axis=0)
    cuts = ladder(direction * outline.bend, outline.width, low, high)
    variants = len(outline.peak)
    # The best of many is more sharply peaked than any one of them.
    fineness = (variants / 2) ** 0.25
    results = np.empty((len(Ranking._fields), *outline.peak.shape))
    for block, panels in lay_panels(cuts, low, high, curves=variants, fineness=fineness):
        results[..., block] = _integrate(posterior[:, block], panels, direction)
    return Ranking(*results)


def _integrate(posterior: Distribution, panels: Panels, direction: float) -> Ranking:
    peak = direction * posterior.outline.peak
    offsets = panels.offsets(peak)
    offsets *= direction
    masses = posterior.axis_density(offsets) * panels.weights
    worse = running_total(masses, NEVER_ZERO)
    wins = masses / worse * worse.prod(axis=2, keepdims=True)
    p_best = np.maximum(total(wins), 0)

    # Measured from the leader, whose own density adds nothing, a small loss keeps its digits.
    means = direction * posterior.mean
    leader = means.argmax(axis=0)[None], np.arange(means.shape[1])[None]
    gain = direction * posterior[leader].deviation(offsets[:, :, *leader])
    loss = total(gain * (wins.sum(axis=2, keepdims=True) - masses[:, :, *leader]))
    tails = posterior.tail_deviation(panels.edges[-1] - peak)
    tails[leader] = posterior.tail_deviation(panels.edges[0] - peak)[leader]
    return Ranking(
        p_best=p_best / p_best.sum(axis=0),
        p_beats_first=np.clip(total(masses * worse[:, :, :1]), 0, 1),
        expected_loss=np.maximum(loss + tails.sum(axis=0), 0) + (means[leader] - means),
    )
