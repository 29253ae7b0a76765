"""The scenarios, each with the rates that it must keep within."""

from dataclasses import dataclass, field

import numpy as np

from benchmarks.calibration import outcomes
from benchmarks.calibration.counts import counts_of, day, project_of, variant_names

NULL = {"ship": (0, 0.05), "invalid": (0, 0.02)}
PLANNED = {"ship": (0, 0.055), "keep_control": (0, 0.055), "invalid": (0, 0.02)}
TRAP = {"ship": (0, 0.06), "keep_control": (0, 0.06)}
COVERED = {"covered": (0.94, 0.96), "lift_covered": (0.94, 0.96)}


@dataclass(frozen=True)
class Scenario:
    """`splits` maps a day to the weights from then on. Unless a `lift` is given, no variant has an effect."""

    title: str
    targets: dict
    outcome: outcomes.Outcome = outcomes.CONVERSION
    splits: dict = field(default_factory=lambda: {1: (1, 1)})
    days: int = 28
    has_end: bool = False
    guardrails: int = 0
    lift: float = 0
    drift: float = 0  # how much the base rate rises from the first day to the last
    loses_a_day: bool = False
    moves_units: bool = False  # whether the ramp moves returning units out of the control
    daily_units: int = 1_000
    experiments: int = 2_000

    def simulate(self, random, experiments):
        """A project of so many experiments, and its counts."""
        weights = np.array([self.splits[max(d for d in self.splits if d <= n + 1)] for n in range(self.days)])
        shares = weights / weights.sum(axis=1, keepdims=True)
        units = random.multinomial(self.daily_units, shares, (experiments, self.days))
        scale = np.outer(
            np.linspace(1, 1 + self.drift, self.days), 1 + self.lift * (np.arange(shares.shape[1]) > 0)
        )
        primary = self.outcome.draw(random, units, scale)
        if self.loses_a_day:
            lost = random.integers((self.days, shares.shape[1]), size=(experiments, 2))
            primary[1:, np.arange(experiments), *lost.T] = 0
        guardrails = {
            f"guardrail_{n}": outcomes.CONVERSION.draw(random, units, 1) for n in range(self.guardrails)
        }
        project = self._project(experiments, list(guardrails))
        return project, counts_of(project, {"primary": primary, **guardrails})

    def _project(self, experiments, guardrails):
        first, *later = (
            {"from": day(number), "variants": dict(zip(variant_names(len(weights)), weights, strict=True))}
            for number, weights in self.splits.items()
        )
        metrics = {name: {"type": "conversion", "goal": "minimize"} for name in guardrails}
        settings = {
            "variants": first["variants"],
            "allocations": later,
            "primary": "primary",
            "guardrails": guardrails,
        }
        settings |= {"end": day(self.days)} if self.has_end else {}
        return project_of(
            experiments, metrics | self.outcome.parts | {"primary": self.outcome.metric}, settings
        )


FIVE, UNEVEN, RAMP = {1: (1,) * 5}, {1: (9, 1)}, {1: (9, 1), 8: (1, 1)}
TYPES = {"conversion": outcomes.CONVERSION, "count": outcomes.BURSTS, "continuous": outcomes.PRICE_LIST}

# A rate that lies close to its limit by design gets more experiments, so that chance does not decide.
SCENARIOS = {
    **{
        f"{kind}_{len(splits[1])}_{days}": Scenario(
            f"{kind.capitalize()}, {len(splits[1])} variants, {days} days", NULL, outcome, splits, days
        )
        for kind, outcome in TYPES.items()
        for splits, days in (({1: (1, 1)}, 28), (FIVE, 28), ({1: (1, 1)}, 90))
    },
    "conversion_5_90": Scenario("Conversion, 5 variants, 90 days", NULL, splits=FIVE, days=90),
    "cuped": Scenario("CUPED", NULL, outcomes.CUPED),
    "ratio": Scenario("Ratio", NULL, outcomes.RATIO),
    "cap": Scenario("Heavy tail with a cap", NULL, outcomes.CAPPED_TAIL),
    "end": Scenario("Planned end", PLANNED, has_end=True, experiments=20_000),
    "guardrails": Scenario(
        "Planned end, 3 guardrails", {"harmed": (0, 0.01)}, has_end=True, guardrails=3, experiments=4_000
    ),
    "ramp": Scenario("Ramp from 10% to 50%, base rate drifting", TRAP, splits=RAMP, drift=0.5),
    "ramp_end": Scenario(
        "The same with a planned end", TRAP, splits=RAMP, drift=0.5, has_end=True, experiments=4_000
    ),
    "moved": Scenario("Ramp that moves returning units", TRAP, splits=RAMP, moves_units=True),
    "late": Scenario(
        "Variant added on day 15, base rate drifting", TRAP, splits={1: (1, 1, 0), 15: (1, 1, 1)}, drift=0.5
    ),
    "paused": Scenario(
        "Variant paused on day 15, base rate drifting", TRAP, splits={1: (1, 1, 1), 15: (1, 1, 0)}, drift=-0.4
    ),
    "lost_day": Scenario("One day of one variant's events lost", TRAP, loses_a_day=True, daily_units=4_000),
    "heavy_tail": Scenario("Heavy tail at 90/10", TRAP, outcomes.HEAVY_TAIL, UNEVEN),
    "heavy_tail_end": Scenario(
        "The same with a planned end", TRAP, outcomes.HEAVY_TAIL, UNEVEN, has_end=True
    ),
    # One look at 7,000 units a variant finds 10% against 11.297% with a chance of 80%.
    "power": Scenario(
        "An effect that one look on day 14 finds 80% of the time",
        {"ship": (0.8, 1)},
        lift=0.12968,
        experiments=10_000,
    ),
    **{
        f"coverage_{kind}": Scenario(
            f"{kind.capitalize()}, 14 days", COVERED, outcome, days=14, experiments=10_000
        )
        for kind, outcome in TYPES.items()
    },
    "coverage_thin": Scenario("Continuous, 7 days", {}, outcomes.PRICE_LIST, days=7, experiments=10_000),
}
