"""The simulations of benchmarks/, small. Each limit is widened by the chance error of so few experiments."""

import numpy as np
import pytest

from benchmarks import adaptive
from benchmarks.calibration.scenarios import SCENARIOS
from benchmarks.calibration.table import rates
from benchmarks.calibration.trials import trial

EXPERIMENTS = 200
TRAPS = {"conversion_2_28", "count_2_28", "ramp", "moved", "late", "lost_day", "heavy_tail"}


@pytest.mark.parametrize("name", sorted(TRAPS | {"end", "guardrails", "power", "cuped", "ratio", "cap"}))
def test_rates_keep_within_their_targets(name):
    found = rates(SCENARIOS[name], trial, EXPERIMENTS)
    for rate, limits in SCENARIOS[name].targets.items():
        low, high = (2 * np.sqrt(limit * (1 - limit) / EXPERIMENTS) for limit in limits)
        assert limits[0] - low <= found[rate] <= limits[1] + high
    if name in TRAPS:
        assert max(found["bare_ship"], found["bare_keep"]) > 0.15


def test_steering_halves_the_loss_of_an_even_split():
    assert rates(adaptive.SCENARIOS["wide"]._replace(days=18), adaptive.steer, 2)["loss"] < 0.5
