"""One experiment's plan: its days, its split, its metrics and its rules."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, model_validator

from abtransforms.config.base import MAX_DAYS, Day, Model, Name, require_distinct, require_known

MAX_VARIANTS = 50
MAX_SEGMENTS = 10

Role = Literal["primary", "secondary", "guardrail"]


def _even_split(variants: Any) -> Any:
    if isinstance(variants, list):
        require_distinct("the variants", map(str, variants))
        return dict.fromkeys(map(str, variants), 1)
    return variants


def _check_split(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise ValueError("at least one variant needs a weight above 0")
    return weights


def _shorthand(key: str) -> BeforeValidator:
    return BeforeValidator(lambda block: {key: block} if isinstance(block, str) else block)


Split = Annotated[dict[Name, NonNegativeFloat], BeforeValidator(_even_split), AfterValidator(_check_split)]
Names = Annotated[
    tuple[Name, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
]


class Rules(Model):
    threshold: float = Field(0.95, gt=0.5, lt=1)
    min_days: NonNegativeInt = 7
    min_units: NonNegativeInt = 100


class Allocation(Model):
    start: Day = Field(alias="from")
    variants: Split


class Activation(Model):
    """The event that a unit must reach, after exposure, to be counted."""

    source: str = "events"
    event: Name | None = None
    where: str | None = None


class Adaptive(Model):
    """Says that the split follows `next_allocation`, and where the weights that were served are found."""

    source: str | None = None  # None: the weights that earlier runs published


@dataclass(frozen=True)
class Period:
    """A stretch of enrolment under one split. `shares` covers every variant and sums to 1."""

    start: date
    shares: dict[str, float]


class Experiment(Rules):
    source: str = "exposures"
    start: Day
    end: Day | None = None
    variants: Split
    named_control: Name | None = Field(None, alias="control")
    allocations: tuple[Allocation, ...] = ()
    sticky: bool = False
    adaptive: Adaptive | None = None
    allocation_floor: float | None = Field(None, ge=0, le=0.5)
    exclude_days: tuple[Day, ...] = ()
    activation: Annotated[Activation, _shorthand("event")] | None = None
    primary: str
    secondary: Names = ()
    guardrails: Names = ()
    segments: Names = Field((), max_length=MAX_SEGMENTS)

    @cached_property
    def variant_names(self) -> tuple[str, ...]:
        """Every variant in the order declared, with those that an allocation adds."""
        splits = [self.variants, *(allocation.variants for allocation in self.allocations)]
        return tuple(dict.fromkeys(name for split in splits for name in split))

    @property
    def control(self) -> str:
        return self.named_control or self.variant_names[0]

    @cached_property
    def roles(self) -> dict[str, Role]:
        """Each metric's role, the primary first."""
        roles: dict[str, Role] = {self.primary: "primary"}
        roles.update(dict.fromkeys(self.secondary, "secondary"))
        roles.update(dict.fromkeys(self.guardrails, "guardrail"))
        return roles

    @cached_property
    def planned_periods(self) -> tuple[Period, ...]:
        splits = [(self.start, self.variants), *((step.start, step.variants) for step in self.allocations)]
        return tuple(
            Period(start, {name: split.get(name, 0) / sum(split.values()) for name in self.variant_names})
            for start, split in splits
        )

    def period_starts(self, through: date) -> list[date]:
        """The first day of each period begun by `through`. Each day of an adaptive experiment is a period."""
        if self.adaptive:
            days = (min(through, self.end or through) - self.start).days + 1
            return [self.start + timedelta(offset) for offset in range(days)]
        return [period.start for period in self.planned_periods if period.start <= through]

    @model_validator(mode="after")
    def _check_variants(self) -> Self:
        if not 2 <= len(self.variant_names) <= MAX_VARIANTS:
            raise ValueError(f"an experiment has 2 to {MAX_VARIANTS} variants, not {len(self.variant_names)}")
        require_distinct("the variants", self.variant_names)
        require_known("control", self.control, self.variant_names)
        if self.adaptive and (not self.sticky or self.allocations):
            raise ValueError("an adaptive experiment needs `sticky: true` and takes no `allocations`")
        return self

    @model_validator(mode="after")
    def _check_days(self) -> Self:
        if self.end and not 0 <= (self.end - self.start).days < MAX_DAYS:
            raise ValueError(
                f"`end` ({self.end}) must lie in the {MAX_DAYS:,} days from `start` ({self.start})"
            )
        for before, after in pairwise(period.start for period in self.planned_periods):
            if not before < after <= (self.end or after):
                raise ValueError(f"the allocation from {after} must come after {before} and not after `end`")
        return self

    @model_validator(mode="after")
    def _check_lists(self) -> Self:
        names = [self.primary, *self.secondary, *self.guardrails]
        if repeated := [name for name in self.roles if names.count(name) > 1]:
            raise ValueError(f"the metric '{repeated[0]}' is listed twice: give it one role")
        require_distinct("the segments", self.segments)
        return self
