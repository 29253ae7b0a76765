from typing import TYPE_CHECKING, Literal

from pydantic import NonNegativeFloat

from abtransforms.config.base import Model, Positive
from abtransforms.config.metrics.base import CappedMetric

if TYPE_CHECKING:
    from abtransforms.stats.distributions import Gamma
    from abtransforms.stats.totals import Totals


class GammaPrior(Model):
    shape: Positive = 1
    rate: NonNegativeFloat = 0


class Count(CappedMetric):
    """Events per unit."""

    type: Literal["count"] = "count"
    prior: GammaPrior = GammaPrior()

    def posterior(self, totals: "Totals") -> "Gamma":
        from abtransforms.stats.distributions import Gamma

        # Counts that come in bursts carry less evidence than as many independent events would.
        dispersion = totals.dispersion
        return Gamma(
            self.prior.shape + totals.total / dispersion, self.prior.rate + totals.units / dispersion
        )
