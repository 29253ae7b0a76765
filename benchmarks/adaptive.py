"""Adaptive experiments in a closed loop: each day serves the weights that the day before published.

python -m benchmarks.adaptive [SCENARIO ...] [--experiments N] [--seed N]
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.calibration.counts import counts_of, flags, judge, project_of
from benchmarks.calibration.table import tabulate
from benchmarks.calibration.trials import bare_rule, ever

DAILY_UNITS = 2_000


class Scenario(NamedTuple):
    title: str
    targets: dict
    experiments: int
    rates: tuple
    drift: float = 0  # how much both rates rise from the first day to the last
    days: int = 28


SCENARIOS = {
    "wide": Scenario("0.35 against 0.75", {"loss": (0, 0.5)}, 100, (0.35, 0.75)),
    "narrow": Scenario("0.10 against 0.12", {"loss": (0, 0.5)}, 200, (0.10, 0.12)),
    "drift": Scenario(
        "No effect, drifting from 0.10 to 0.15",
        {"ship": (0, 0.06), "invalid": (0, 0.02)},
        2_000,
        (0.1, 0.1),
        0.5,
    ),
}
COLUMNS = {
    "loss": "Conversions lost, against an even split",
    "bare_ship": "Bare: challenger",
    "ship": "`ship`",
    "keep_control": "`keep_control`",
    "invalid": "`invalid`",
}


def steer(scenario, random, experiments):
    """One row per experiment: the decisions that it ever had, and its loss as a share of an even split's."""
    rates, drift, days = scenario.rates, scenario.drift, scenario.days
    settings = {"variants": ["control", "b"], "primary": "primary", "sticky": True, "adaptive": {}}
    project = project_of(experiments, {"primary": {"type": "conversion"}}, settings)
    names = pl.DataFrame({"experiment": list(project.experiments)})
    served = np.full((experiments, days + 1, 2), 0.5)
    units, converted = np.zeros((2, experiments, days, 2), dtype=int)
    for day, scale in enumerate(np.linspace(1, 1 + drift, days)):
        units[:, day] = random.multinomial(DAILY_UNITS, served[:, day])
        converted[:, day] = random.binomial(units[:, day], scale * np.array(rates))
        sums = {"primary": flags(converted, units)[:, :, : day + 1]}
        tables = judge(project, counts_of(project, sums, served[:, : day + 1]), lifts=False)
        weights = tables["next_allocation"].pivot("variant", index="experiment", values="weight")
        served[:, day + 1] = names.join(weights, on="experiment", maintain_order="left")["control", "b"]
    loss = 2 * units[..., np.argmin(rates)].sum(axis=1) / (days * DAILY_UNITS)
    parts = [ever(tables["daily_decisions"]), bare_rule(tables["daily_results"], "conversion")]
    losses = names.with_columns(loss=pl.when(rates[0] != rates[1]).then(pl.Series(loss)))
    return pl.concat([losses, *parts], how="align_left").drop("experiment")


if __name__ == "__main__":
    tabulate(__doc__, SCENARIOS, steer, COLUMNS)
