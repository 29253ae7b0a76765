from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from abtransforms.config.base import Model, Positive
from abtransforms.config.metrics.base import EventMetric, Term

if TYPE_CHECKING:
    from abtransforms.stats.distributions import Beta
    from abtransforms.stats.totals import Totals


class BetaPrior(Model):
    alpha: Positive = 1
    beta: Positive = 1


class Conversion(EventMetric):
    """The share of units that have an event."""

    type: Literal["conversion"] = "conversion"
    prior: BetaPrior = BetaPrior()

    def term(self) -> Term:
        return replace(super().term(), cap=1)

    def posterior(self, totals: "Totals") -> "Beta":
        from abtransforms.stats.distributions import Beta

        return Beta(self.prior.alpha + totals.total, self.prior.beta + totals.units - totals.total)
