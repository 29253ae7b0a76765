"""What simulated units do. Each `draw(random, units, scale)` gives the SUMS of cells with so many units."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from benchmarks.calibration.counts import flags, sums_of

PRICES, PRICE_SHARES = np.array([5, 20, 50, 200]), np.array([0.55, 0.3, 0.12, 0.03])
CAP = 300


@dataclass(frozen=True)
class Outcome:
    """`scale` multiplies the share of units that have an event. `mean` is the truth at a scale of 1."""

    metric: dict
    draw: Callable
    mean: float | None = None
    parts: dict = field(default_factory=dict)


def conversion(rate):
    return Outcome(
        {"type": "conversion"},
        lambda random, units, scale: flags(random.binomial(units, rate * scale), units),
        rate,
    )


def tabulated(metric, y, x, chances, mean=None, parts=None):
    """Units take one of a few pairs of values, the first of which has no event."""
    table = sums_of(np.asarray(y)[:, None], np.broadcast_to(x, len(y))[:, None])

    def draw(random, units, scale):
        shares = np.asarray(scale)[..., None] * chances[1:]
        kinds = random.multinomial(
            units, np.concatenate([1 - shares.sum(-1, keepdims=True), shares], axis=-1)
        )
        return np.moveaxis(kinds @ table.T, -1, 0)

    return Outcome(metric, draw, float(chances @ y) if mean is None else mean, parts or {})


def spending(buyers, sigma, cap=np.inf):
    """A share of units spend a log-normal amount."""

    def draw(random, units, scale):
        count = random.binomial(units, buyers * scale).ravel()
        y = np.minimum(random.lognormal(3, sigma, count.sum()), cap)
        cell = np.repeat(np.arange(count.size), count)
        powers = [np.bincount(cell, term, count.size) for term in (y, y * y, y * y * y)]
        return np.stack([units.ravel(), *powers, count, *[0 * count] * 3]).reshape(-1, *units.shape)

    is_capped = cap < np.inf
    metric = {"type": "continuous"} | ({"cap": cap} if is_capped else {})
    return Outcome(metric, draw, None if is_capped else buyers * np.exp(3 + sigma**2 / 2))


def _bursts():
    counts = np.arange(40)
    chances = np.where(counts, 0.3 * 0.2 * 0.8 ** (counts - 1.0), 0)
    chances[0] = 1 - chances.sum()
    return tabulated({"type": "count"}, counts, 0, chances)


def _habits():
    """Two in three units do again what they did before exposure."""
    values, chances = np.append(0, PRICES), np.append(0.7, 0.3 * PRICE_SHARES)
    joint = chances[:, None] * (2 / 3 * np.eye(len(values)) + chances / 3)
    before, after = np.meshgrid(values, values, indexing="ij")
    return tabulated({"type": "continuous", "cuped": "14d"}, after.ravel(), before.ravel(), joint.ravel())


def _baskets():
    """A unit's orders all have the same price, so that orders are far from independent."""
    orders, order_shares = np.array([1, 2, 5, 12]), np.array([0.6, 0.25, 0.1, 0.05])
    x, y = np.append(0, np.repeat(orders, len(PRICES))), np.append(0, np.outer(orders, PRICES))
    chances = np.append(0.8, 0.2 * np.outer(order_shares, PRICE_SHARES))
    parts = {"revenue": {"type": "continuous"}, "orders": {"type": "count"}}
    metric = {"type": "ratio", "numerator": "revenue", "denominator": "orders"}
    return tabulated(metric, y, x, chances, float(PRICES @ PRICE_SHARES), parts)


CONVERSION = conversion(0.1)
BURSTS = _bursts()
PRICE_LIST = tabulated({"type": "continuous"}, np.append(0, PRICES), 0, np.append(0.9, 0.1 * PRICE_SHARES))
HEAVY_TAIL = spending(0.05, sigma=1.7)
CAPPED_TAIL = spending(0.05, sigma=1.7, cap=CAP)
CUPED = _habits()
RATIO = _baskets()
