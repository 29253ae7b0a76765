"""Thompson sampling: serve each variant as often as it is likely to be the best."""

import numpy as np

from abtransforms.stats.arrays import Floats

EXPLORATION = 0.1  # by default, the floors of all variants add up to this


def thompson_weights(p_best: Floats, floor: Floats) -> Floats:
    """Weights in proportion to `p_best`, except that none is below the floor. Each row sums to 1.

    `p_best` is shaped (experiments, variants), with NaN for a variant that is to get nothing. `floor` is
    shaped (experiments, 1), with NaN for the default.
    """
    variants = np.sum(~np.isnan(p_best), axis=-1, keepdims=True)
    floor = np.minimum(np.where(np.isnan(floor), EXPLORATION / variants, floor), 1 / variants)
    # If the best j variants share what the floors of the others leave, the right j gives the least scale.
    leading = np.cumsum(-np.sort(-p_best, axis=-1), axis=-1)
    others = variants - np.arange(1, p_best.shape[-1] + 1)
    scale = np.nanmin((1 - floor * others) / leading, axis=-1, keepdims=True)
    return np.asarray(np.nan_to_num(np.maximum(floor, scale * p_best)))
