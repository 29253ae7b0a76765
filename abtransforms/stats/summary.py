"""Everything that is reported about the posteriors of a batch of comparisons."""

import numpy as np

from abtransforms.stats.arrays import Floats
from abtransforms.stats.distributions import Distribution
from abtransforms.stats.lift_quantiles import lift_quantiles
from abtransforms.stats.ranking import rank

INTERVAL = (0.025, 0.975)
LIFT_LEVELS = {"lift": 0.5, "lift_low": INTERVAL[0], "lift_high": INTERVAL[1]}
RANKS = ("p_best", "p_beats_control", "expected_loss")


def describe(posterior: Distribution) -> dict[str, Floats]:
    """Each posterior's mean and central interval."""
    low, high = (posterior.quantile(level) for level in INTERVAL)
    return {"posterior_mean": posterior.mean, "mean_low": low, "mean_high": high}


def exact_ranks(posterior: Distribution, direction: float) -> dict[str, Floats]:
    """Rank each comparison's variants that have a posterior, if two do. The first variant is the control."""
    exists = posterior.exists
    results = np.full((len(RANKS), *exists.shape), np.nan)
    contestants = exists.sum(axis=1)
    for count in set(contestants.tolist()) - {0, 1}:
        rows, variants = np.nonzero(exists & (contestants == count)[:, None])
        places = rows.reshape(-1, count).T, variants.reshape(-1, count).T
        results[:, *places] = rank(posterior[places], direction)
    results[1, ~exists[:, 0]] = results[1, :, 0] = np.nan
    results[:2] = _without_noise(results[:2], 13)
    return dict(zip(RANKS, results, strict=True))


def exact_lifts(posterior: Distribution) -> dict[str, Floats]:
    """The median and central interval of each challenger's lift over the first variant."""
    exists = posterior.exists
    results = np.full((len(LIFT_LEVELS), *exists.shape), np.nan)
    rows, challengers = np.nonzero(exists[:, 1:] & exists[:, :1])
    levels = np.array(list(LIFT_LEVELS.values()))
    results[:, rows, challengers + 1] = lift_quantiles(
        posterior[rows, 0], posterior[rows, challengers + 1], levels
    )
    return dict(zip(LIFT_LEVELS, _without_noise(results, 12), strict=True))


def _without_noise(values: Floats, decimals: int) -> Floats:
    """Drop digits that are only rounding, so that equal variants show 0.5 and 0, not -2e-15 or -0."""
    return np.round(values, decimals) + 0.0
