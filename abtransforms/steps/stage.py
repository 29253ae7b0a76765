"""What a run reports as each of its steps ends."""

from dataclasses import dataclass, field
from typing import Literal

StageName = Literal["events_pulled", "variant_totals", "posteriors", "decisions", "alerts"]


@dataclass(frozen=True)
class Stage:
    name: StageName
    figures: dict[str, int | float | str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # things that the user should be told
