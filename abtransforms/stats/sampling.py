"""The usual Monte Carlo estimates of what `summary` computes exactly, for checking against other tools."""

import numpy as np

from abtransforms.stats.arrays import Floats
from abtransforms.stats.distributions import Distribution
from abtransforms.stats.summary import LIFT_LEVELS, RANKS


def sampled(posterior: Distribution, direction: float, *, draws: int, seed: int) -> dict[str, Floats]:
    """Ranks and lifts of posteriors shaped (comparisons, variants). The first variant is the control."""
    exists = posterior.exists
    results = {name: np.full(exists.shape, np.nan) for name in (*RANKS, *LIFT_LEVELS)}
    generator = np.random.default_rng(seed)
    for row in np.flatnonzero(exists.sum(axis=1) > 1):
        # One variant at a time, so that memory does not grow with their number.
        variants = np.flatnonzero(exists[row])
        best, winner = np.full(draws, -np.inf), np.zeros(draws, dtype=np.intp)
        for variant in variants:
            values = posterior[row, variant].sample(generator, draws)
            if variant == 0:
                control = values
            elif exists[row, 0]:
                results["p_beats_control"][row, variant] = np.mean(direction * (values - control) > 0)
                lifts = np.quantile((values - control) / np.abs(control), list(LIFT_LEVELS.values()))
                for name, lift in zip(LIFT_LEVELS, lifts, strict=True):
                    results[name][row, variant] = lift
            merit = direction * values
            winner[merit > best] = variant
            np.maximum(best, merit, out=best)
            results["expected_loss"][row, variant] = -merit.mean()
        results["expected_loss"][row] = np.maximum(results["expected_loss"][row] + best.mean(), 0)
        results["p_best"][row, variants] = np.bincount(winner, minlength=exists.shape[1])[variants] / draws
    return results
