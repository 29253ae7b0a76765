from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from abtransforms.config.metrics.base import CappedMetric, Term

if TYPE_CHECKING:
    from abtransforms.stats.distributions import StudentT
    from abtransforms.stats.totals import Totals


class Continuous(CappedMetric):
    """The sum of `value` per unit."""

    type: Literal["continuous"] = "continuous"

    def term(self) -> Term:
        return replace(super().term(), sums_value=True)

    def posterior(self, totals: "Totals") -> "StudentT":
        raise NotImplementedError
