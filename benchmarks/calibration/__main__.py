"""The error rates of the decision rule: python -m benchmarks.calibration [SCENARIO ...]"""

from benchmarks.calibration.scenarios import SCENARIOS
from benchmarks.calibration.table import tabulate
from benchmarks.calibration.trials import trial

COLUMNS = {
    "bare_ship": "Bare: challenger",
    "bare_keep": "Bare: control",
    "ship": "`ship`",
    "keep_control": "`keep_control`",
    "invalid": "`invalid`",
    "harmed": "Guardrail",
    "covered": "Mean covered",
    "lift_covered": "Lift covered",
    "skew_warned": "`skew` warns",
}

tabulate(__doc__, SCENARIOS, trial, COLUMNS)
