"""Plan a conversion test of a control and one challenger: its power, its size, or the lift it can detect.

Power is the exact chance that P(challenger is better) exceeds the threshold at one look, when all units
are in. `units` are always the control's; the challenger has as many unless `split` says otherwise.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, TypedDict, Unpack

import polars as pl
from pydantic import Field
from scipy import special

from abtransforms.config.arguments import validated
from abtransforms.config.base import Model, Positive
from abtransforms.config.metrics.conversion import BetaPrior
from abtransforms.errors import InputError
from abtransforms.stats.power import Trial

MAX_UNITS = 1_000_000_000


class Options(TypedDict, total=False):
    """What every function here accepts beside its own arguments."""

    relative: bool  # lifts are shares of the baseline instead of differences from it
    split: tuple[float, float]  # the weights of control and challenger, on any scale
    threshold: float
    prior: Mapping[str, float]
    goal: Literal["maximize", "minimize"]


class _Setting(Model):
    baseline: Annotated[float, Field(gt=0, lt=1)]
    relative: bool = False
    split: tuple[Positive, Positive] = (1, 1)
    threshold: Annotated[float, Field(ge=0.5, le=0.999999)] = 0.95
    prior: BetaPrior = BetaPrior()
    goal: Literal["maximize", "minimize"] = "maximize"
    power: Annotated[float, Field(gt=0, le=0.999999)] = 0.8

    def good(self, rate: float) -> float:
        """The rate of the outcome that is wanted. Applied twice, it gives the first rate back."""
        return rate if self.goal == "maximize" else 1 - rate

    def rate(self, lift: float) -> float:
        """The challenger's rate of the wanted outcome."""
        rate = self.baseline + lift * (self.baseline if self.relative else 1)
        if not 0 <= rate <= 1:
            hint = "" if self.relative else "; a lift is absolute unless you ask for a relative one"
            raise InputError(
                f"lift {lift:g} takes the rate from {self.baseline:g} to {rate:g}, outside 0 to 1{hint}"
            )
        return self.good(rate)

    def trial(self, units: int) -> Trial:
        if not (1 <= units <= MAX_UNITS and units == int(units)):
            raise InputError(f"units is {units:,}: give a whole number from 1 to {MAX_UNITS:,}")
        if units * self.split[1] / self.split[0] > MAX_UNITS:
            raise InputError(
                f"split {self.split} gives the challenger over {MAX_UNITS:,} units: plan for fewer"
            )
        alpha, beta = self.prior.alpha, self.prior.beta
        prior = (alpha, beta) if self.goal == "maximize" else (beta, alpha)
        return Trial(
            self.good(self.baseline), int(units), challenger_units(units, self.split), self.threshold, prior
        )


def power(baseline: float, lift: float, units: int, **options: Unpack[Options]) -> float:
    """The chance that a challenger with this true lift is found better."""
    return float(power_grid(baseline, [lift], [units], **options)["power"].item())


def power_grid(
    baseline: float, lifts: Iterable[float], units: Iterable[int], **options: Unpack[Options]
) -> pl.DataFrame:
    """One row of `units`, `lift` and `power` for each size and lift."""
    setting = validated(_Setting, {"baseline": baseline, **options})
    rates = [(lift, setting.rate(lift)) for lift in lifts]
    trials = [setting.trial(size) for size in units]
    rows = [(trial.control_units, lift, trial.power(rate)) for trial in trials for lift, rate in rates]
    return pl.DataFrame(
        rows, schema={"units": pl.Int64, "lift": pl.Float64, "power": pl.Float64}, orient="row"
    )


def units_needed(baseline: float, lift: float, power: float = 0.8, **options: Unpack[Options]) -> int:
    """The control's units at which the power is reached, while one fewer falls short."""
    setting = validated(_Setting, {"baseline": baseline, "power": power, **options})
    rate, ratio = setting.rate(lift), setting.split[1] / setting.split[0]
    effect = 2 * (math.asin(math.sqrt(rate)) - math.asin(math.sqrt(setting.good(baseline))))
    if effect <= 0:
        raise InputError(
            f"lift {lift:g} is no gain when the goal is to {setting.goal}: change its sign or the goal"
        )
    # Under the normal approximation the power's score grows by this much with the root of the units.
    growth, target = effect / math.sqrt(1 + 1 / ratio), special.ndtri(power)
    root = max(0, target + special.ndtri(setting.threshold)) / growth
    most = int(MAX_UNITS / max(1, ratio))
    short, enough, rounds = 0, most + 1, 0
    while enough - short > 1 and (root**2 < 2 * most or enough <= most):
        aimed = math.ceil(min(root**2, most)) if rounds < 6 else min((short + enough) // 2, 2 * short + 1)
        units = min(max(aimed, short + 1), enough - 1)
        reached = setting.trial(units).power(rate)
        short, enough = (short, units) if reached >= power else (units, enough)
        miss = min(max(special.ndtri(reached) - target, -3), 3)
        root, rounds = max(0, math.sqrt(units) - miss / growth), rounds + 1
    if enough > most:
        raise InputError(f"lift {lift:g} needs over {MAX_UNITS:,} units in a variant: plan for a larger one")
    return enough


def detectable_lift(baseline: float, units: int, power: float = 0.8, **options: Unpack[Options]) -> float:
    """The smallest true lift that is found with this power."""
    setting = validated(_Setting, {"baseline": baseline, "power": power, **options})
    trial = setting.trial(units)
    short, enough = trial.baseline, 1.0
    if trial.power(enough) < power:
        raise InputError(f"no lift reaches a power of {power:g} with {units:,} units: plan for more")
    if trial.power(short) >= power:
        return 0.0
    while enough - short > 1e-9 * (enough - trial.baseline) + 1e-15:
        middle = (short + enough) / 2
        short, enough = (short, middle) if trial.power(middle) >= power else (middle, enough)
    return (setting.good(enough) - baseline) / (baseline if setting.relative else 1)


def challenger_units(units: int, split: tuple[float, float] = (1, 1)) -> int:
    """The challenger's units when the control has `units`."""
    return max(1, round(units * split[1] / split[0]))


def days_needed(units: int, daily_units: float, split: tuple[float, float] = (1, 1)) -> int:
    """The days until the control has `units`, when `daily_units` new ones enter the whole test each day."""
    if not 1e-6 <= daily_units < math.inf:
        raise InputError(f"daily_units is {daily_units:g}: give a number above 0")
    return math.ceil((units + challenger_units(units, split)) / daily_units)
