from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from abtransforms.config.base import require_known
from abtransforms.config.metrics.base import EventMetric, Metric, Term
from abtransforms.config.metrics.continuous import Continuous

if TYPE_CHECKING:
    from abtransforms.stats.distributions import StudentT
    from abtransforms.stats.totals import Totals


class Ratio(Metric):
    """One metric's total over another's, such as revenue per order."""

    type: Literal["ratio"] = "ratio"
    numerator: str
    denominator: str

    def terms(self, metrics: Mapping[str, Metric]) -> tuple[Term, ...]:
        numerator, denominator = (_term(name, metrics) for name in (self.numerator, self.denominator))
        if denominator.cap_quantile:
            raise ValueError(f"the denominator '{self.denominator}' needs a fixed cap, not a percentile")
        return numerator, denominator

    def posterior(self, totals: "Totals") -> "StudentT":
        """`totals` are those of the ratio's linear approximation, which is a plain mean over units."""
        return Continuous().posterior(totals)


def _term(name: str, metrics: Mapping[str, Metric]) -> Term:
    require_known("metric", name, metrics)
    metric = metrics[name]
    if not isinstance(metric, EventMetric):
        raise ValueError(f"'{name}' is a {metric.type} and cannot be part of a ratio")
    return metric.term()
