"""Try Thompson allocation on made-up conversion rates before serving it."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from abtransforms.config.arguments import validated
from abtransforms.config.base import MAX_DAYS, Model
from abtransforms.config.experiment import MAX_VARIANTS
from abtransforms.config.metrics.conversion import Conversion
from abtransforms.inference.posteriors import with_posteriors
from abtransforms.stats.thompson import thompson_weights


class Trial(Model):
    rates: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(min_length=2, max_length=MAX_VARIANTS)
    daily_units: int = Field(ge=1, le=10**9)
    days: int = Field(ge=1, le=MAX_DAYS)
    min_days: int = Field(ge=0)
    floor: float | None = Field(ge=0, le=0.5)
    seed: int = Field(ge=0)


def simulate_thompson(
    rates: Mapping[str, float],
    *,
    daily_units: int = 1_000,
    days: int = 28,
    min_days: int = 7,
    floor: float | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """Run one experiment whose variants convert at steady `rates`: split evenly for `min_days`, then steered.

    Returns a row for each day and variant, with the `weight` served that day and, as of its end, `units`,
    `total`, `p_best` and `regret`: the conversions that its units would have added in the best variant.
    """
    sizes = {"daily_units": daily_units, "days": days, "min_days": min_days}
    trial = validated(Trial, {"rates": dict(rates), **sizes, "floor": floor, "seed": seed})
    random, truth = np.random.default_rng(trial.seed), np.array(list(trial.rates.values()))
    weights, floors = np.full(len(truth), 1 / len(truth)), np.array([[trial.floor]], dtype=float)
    units = total = np.zeros(len(truth), dtype=np.int64)
    history = []
    for day in range(1, trial.days + 1):
        new = random.multinomial(trial.daily_units, weights)
        units, total = units + new, total + random.binomial(new, truth)
        totals = {"day": day, "variant": list(trial.rates), "weight": weights, "units": units, "total": total}
        ranked = with_posteriors(
            pl.DataFrame(totals | {"is_control": False}), Conversion(), by=[], lifts=False
        )
        history.append(ranked.select(*totals, "p_best", regret=units * (truth.max() - truth)))
        if day >= trial.min_days:
            weights = thompson_weights(ranked["p_best"].to_numpy()[None], floors)[0]
    return pl.concat(history)
