"""Quantiles of the lift, by Halley's method inside a bracket."""

import numpy as np
from scipy import special

from abtransforms.stats.arrays import Flags, Floats
from abtransforms.stats.distributions import Distribution
from abtransforms.stats.distributions.base import TINY
from abtransforms.stats.lift import is_needle, is_rough, ratio_cdf

BOUND = 300.0
"""The search runs over the log of the ratio (its asinh, if it can be negative), no further than this."""
MAX_STEPS = 120


def lift_quantiles(control: Distribution, challenger: Distribution, levels: Floats) -> Floats:
    """Quantiles shaped (levels, pairs), for flat arrays of posteriors that all exist."""
    lifts = np.full((len(levels), len(control.mean)), np.nan)
    # A control with real mass below the smallest float gives ratios that no float can hold.
    representable = (control.support[0] < 0) | (control.outline.low > np.log(TINY))
    roughness = is_rough(control, challenger)
    if len(pairs := np.flatnonzero(representable & ~roughness)):
        lifts[:, pairs] = _solve(control[pairs], challenger[pairs], levels[:, None], rough=False) - 1
    if len(pairs := np.flatnonzero(representable & roughness)):
        # These cost far more, and most are the same few tiny counts, such as no units against none.
        parameters = np.array([*control.parameters.values(), *challenger.parameters.values()])[:, pairs]
        _, first, copies = np.unique(parameters, axis=1, return_index=True, return_inverse=True)
        ratios = _solve(control[pairs[first]], challenger[pairs[first]], levels[:, None], rough=True)
        lifts[:, pairs] = ratios[:, copies.ravel()] - 1
    return lifts


def _solve(control: Distribution, challenger: Distribution, levels: Floats, *, rough: bool) -> Floats:
    signed = control.support[0] < 0
    to_ratio, to_place = (np.sinh, np.arcsinh) if signed else (np.exp, np.log)
    target = special.ndtri(levels)
    origin = place = np.fmax(np.fmin(to_place(_first_guess(control, challenger, target)), BOUND), -BOUND)
    unit = np.fmin(np.hypot(control.spread / control.mean, challenger.spread / challenger.mean), 1)
    lower, upper = np.full_like(place, -BOUND - 1), np.full_like(place, BOUND + 1)
    # Where the second derivative cannot be integrated well, the steps are Newton's.
    newton = (challenger.ceiling_order < 3) | is_needle(control, challenger)
    tolerance = _tolerance(control, challenger, newton)
    pairs, roots = np.arange(len(unit)), np.full_like(place, np.nan)
    for step in range(MAX_STEPS):
        ratio = to_ratio(place)
        chance, first, second = ratio_cdf(control, challenger, ratio, rough=rough)
        rate = np.cosh(place) if signed else ratio
        # As a normal score, the CDF is close to a straight line.
        score = special.ndtri(np.clip(chance, 0, 1))
        miss, slope = score - target, first * rate * np.sqrt(2 * np.pi) * np.exp(score**2 / 2)
        curvature = np.where(newton[pairs], 0, (second / first * rate + ratio / rate) / slope + score)
        halley = place - miss / slope / np.fmin(np.fmax(1 - miss * curvature / 2, 0.5), 2)
        lower, upper = np.where(miss <= 0, place, lower), np.where(miss > 0, place, upper)
        trusted = (halley >= lower) & (halley <= upper) & (np.abs(score) < 7) & (step < 12 or step % 2 == 0)
        halfway = np.sinh((np.arcsinh((lower - origin) / unit) + np.arcsinh((upper - origin) / unit)) / 2)
        moved = np.where(trusted, halley, origin + unit * halfway)
        # Halley's step cubes the miss. The factor comes from the most curved level, as one may be straight.
        bent = np.abs(curvature).max(axis=0)
        close = (np.abs(miss**3 / slope) * (bent / 6 + bent**2) < 4e-11) & (np.abs(miss) < tolerance)
        close |= (np.abs(miss / slope) < 1e-13) & (np.abs(miss) < 1e-3)
        settled = (close & trusted) | (upper - lower < 1e-13)
        roots[:, pairs] = known = np.where(settled & np.isnan(roots[:, pairs]), moved, roots[:, pairs])
        rest = np.flatnonzero(np.isnan(known).any(axis=0))
        if not len(rest):
            break
        control, challenger, pairs = control[rest], challenger[rest], pairs[rest]
        place, origin, lower, upper, unit, tolerance = (
            values.take(rest, axis=-1) for values in (moved, origin, lower, upper, unit, tolerance)
        )
    return np.asarray(to_ratio(np.where(roots < BOUND, roots, np.nan)))


def _tolerance(control: Distribution, challenger: Distribution, newton: Flags) -> Floats:
    """The largest miss from which to trust a last step: less where the CDF may have corners or cusps."""
    order = np.minimum(control.ceiling_order, challenger.ceiling_order)
    near_zero = (control.support[0] < 0) & (np.abs(control.mean) < 3 * control.spread)
    return np.where(order < 1, 1e-10, np.where((order < 4) | near_zero | newton, 1e-6, 1e-2))


def _first_guess(control: Distribution, challenger: Distribution, score: Floats) -> Floats:
    """Fieller's interval for a ratio of normals, on the power of the two variables that is nearest normal."""
    ours, theirs = ((p.spread / p.mean) ** 2 for p in (control, challenger))
    power = (ours * control.normalising_power + theirs * challenger.normalising_power) / (ours + theirs)
    power = np.minimum(power, np.maximum(1, 0.3 / np.sqrt(ours)))
    shift_ours, shift_theirs = (1 + power * (power - 1) * variation / 2 for variation in (ours, theirs))
    ours, theirs = ours * (power / shift_ours) ** 2, theirs * (power / shift_theirs) ** 2
    root = np.sqrt(ours + theirs - score**2 * ours * theirs)
    factor = (1 + np.sign(challenger.mean) * score * root) / (1 - score**2 * ours) * shift_theirs / shift_ours
    factor = np.where((score**2 * ours < 0.9) & (factor > 0), factor ** (1 / power), np.exp(score))
    guess = 1 + (challenger.mean * factor - control.mean) / np.abs(control.mean)
    return np.where(np.isfinite(guess), guess, 1 + score)
