"""What every metric type declares: the terms to count for each unit, and a posterior of their mean."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import PlainValidator, model_validator

from abtransforms.config.base import Duration, Model, Name

if TYPE_CHECKING:
    from abtransforms.stats.distributions import Distribution
    from abtransforms.stats.totals import Totals


@dataclass(frozen=True)
class Term:
    """One number per unit: its matching events, counted or summed over a stretch of time, then capped."""

    source: str
    event: str | None
    where: str | None
    sums_value: bool = False
    opens: timedelta = timedelta(0)  # from exposure; negative for a pre-period
    closes: timedelta | None = None  # None runs on to each day's end
    cap: float | None = None
    cap_quantile: float | None = None


class Metric(Model):
    type: str
    goal: Literal["maximize", "minimize"] = "maximize"

    @abstractmethod
    def terms(self, metrics: Mapping[str, "Metric"]) -> tuple[Term, ...]:
        """The metric's own term, then its paired term, if any: a covariate or a denominator."""

    @abstractmethod
    def posterior(self, totals: "Totals") -> "Distribution":
        """The posterior of each variant's mean."""


class EventMetric(Metric):
    """A metric read from one kind of event."""

    source: str = "events"
    event: Name | None = None
    where: str | None = None
    window: Duration | None = None
    delay: Duration | None = None
    cuped: Duration | None = None

    @model_validator(mode="after")
    def _check_delay(self) -> Self:
        if self.delay and not self.window:
            raise ValueError("`delay` needs a `window`")
        return self

    def term(self) -> Term:
        opens = self.delay or timedelta(0)
        return Term(
            self.source, self.event, self.where, opens=opens, closes=self.window and opens + self.window
        )

    def terms(self, metrics: Mapping[str, Metric]) -> tuple[Term, ...]:
        term = self.term()
        return (term, replace(term, opens=-self.cuped, closes=timedelta(0))) if self.cuped else (term,)


def _cap(text: Any) -> float | str:
    match = re.fullmatch(r"(p?)(\d+(?:\.\d+)?(?:e\d{1,2})?)", str(text).lower())
    if not match or not 0 < float(match[2]) < (100 if match[1] else 1e50):
        raise ValueError("expected a number above 0, such as 500, or a percentile, such as p99")
    return match[0] if match[1] else float(match[2])


class CappedMetric(EventMetric):
    """A metric whose total per unit has no natural limit, and so may be given one."""

    cap: Annotated[float | str, PlainValidator(_cap)] | None = None

    def term(self) -> Term:
        if isinstance(self.cap, str):
            return replace(super().term(), cap_quantile=float(self.cap[1:]) / 100)
        return replace(super().term(), cap=self.cap)
