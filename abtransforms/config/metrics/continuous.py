from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from abtransforms.config.base import Model, Positive
from abtransforms.config.metrics.base import CappedMetric, Term

if TYPE_CHECKING:
    from abtransforms.stats.distributions import StudentT
    from abtransforms.stats.totals import Totals


class NormalGammaPrior(Model):
    """A belief in `mean` that weighs as much as `units` units, and a Gamma prior on 1 / variance."""

    mean: float
    units: Positive
    shape: Positive
    rate: Positive


class Continuous(CappedMetric):
    """The sum of `value` per unit."""

    type: Literal["continuous"] = "continuous"
    prior: NormalGammaPrior | None = None

    def term(self) -> Term:
        return replace(super().term(), sums_value=True)

    def posterior(self, totals: "Totals") -> "StudentT":
        from abtransforms.stats.normal_gamma import posterior_of_mean

        return posterior_of_mean(totals, **(dict(self.prior) if self.prior else {}))
