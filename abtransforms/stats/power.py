"""The exact power of a conversion test: a sum over its binomial outcomes, with nothing simulated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from abtransforms.stats.arrays import Floats
from abtransforms.stats.distributions import Beta
from abtransforms.stats.ranking import rank

TIE = 1e-12
"""At small sizes a probability can equal the threshold, which is not exceeding it, whatever the rounding."""


@dataclass(frozen=True)
class Trial:
    """A control that converts at `baseline` and a challenger, which wins if P(it is higher) > `threshold`."""

    baseline: float
    control_units: int
    challenger_units: int
    threshold: float
    prior: tuple[float, float]

    def power(self, rate: float) -> float:
        """The chance that a challenger which truly converts at `rate` wins."""
        _, chances = self._control_outcomes
        needed, units = self._conversions_to_win, self.challenger_units
        possible = np.clip(needed, 1, units)
        reaches = special.betainc(possible, units - possible + 1, rate)
        return float(min(1, np.sum(chances * np.select([needed < 1, needed > units], [1.0, 0.0], reaches))))

    @cached_property
    def _control_outcomes(self) -> tuple[Floats, Floats]:
        """The control's numbers of conversions and their chances, leaving out less than 1e-11 in all."""
        units, expected = self.control_units, self.control_units * self.baseline
        reach = 7 * np.sqrt(expected * (1 - self.baseline)) + 20
        totals = np.arange(max(0, np.floor(expected - reach)), min(units, expected + reach) + 0.5)
        chances = Beta(totals + 1, units - totals + 1).density(np.array(self.baseline)) / (units + 1)
        likely = chances > 1e-11 / len(totals)
        return totals[likely], chances[likely]

    @cached_property
    def _conversions_to_win(self) -> Floats:
        """For each outcome of the control, the fewest that win. No lift changes it, so all lifts share it."""
        totals, _ = self._control_outcomes
        (alpha, beta), units = self.prior, self.challenger_units
        sizes = np.array([[self.control_units], [units]]) + alpha + beta
        # The arcsine of a rate's root is close to normal, with a known variance. It only aims the probes.
        target, noise = special.ndtri(self.threshold), np.sqrt(np.sum(1 / sizes)) / 2

        def aim(rate: Floats, scores: Floats | float) -> Floats:
            angle = np.clip(np.arcsin(np.sqrt(rate)) + scores * noise, 0, np.pi / 2)
            return np.asarray(np.ceil(np.sin(angle) ** 2 * sizes[1] - alpha))

        loses, wins = np.full_like(totals, -1), np.full_like(totals, units + 1)
        probes, rounds = aim((alpha + totals) / sizes[0], target), 0
        while len(open_ := np.flatnonzero(wins - loses > 1)):
            probe = np.clip(probes, loses + 1, wins - 1)[open_]
            successes = alpha + np.array([totals[open_], probe])
            posterior = Beta(successes, sizes - successes)
            chance = rank(posterior, 1.0).p_beats_first[1]
            won = chance > self.threshold + TIE
            wins[open_[won]], loses[open_[~won]] = probe[won], probe[~won]
            probes[open_] = aim(posterior.mean[1], target - special.ndtri(chance))
            if (rounds := rounds + 1) > 6:
                probes = (wins + loses) // 2
        return wins
