"""The index's order: what needs someone today comes first."""

from datetime import date

from abtransforms.report.view import ExperimentView
from abtransforms.schemas.history import GRACE
from abtransforms.schemas.results import CALLS_FOR_ACTION, URGENCY


def agenda(experiments: list[ExperimentView], today: date) -> dict[str, list[ExperimentView]]:
    """The experiments in the groups `action`, `running` and `past`, less any group that is empty."""
    groups: dict[str, list[ExperimentView]] = {"action": [], "running": [], "past": []}
    for experiment in sorted(experiments, key=_urgency):
        groups[_group(experiment, today)].append(experiment)
    groups["past"].sort(key=lambda experiment: experiment.day, reverse=True)
    return {name: group for name, group in groups.items() if group}


def _group(experiment: ExperimentView, today: date) -> str:
    # One that stops short of both today and its last day was taken out of the configuration.
    if experiment.day not in (today, experiment.last_day) or today - experiment.day > GRACE:
        return "past"
    return "action" if experiment.decision in CALLS_FOR_ACTION else "running"


def _urgency(experiment: ExperimentView) -> tuple[int, bool, bool]:
    healthy = not experiment.checks_that("warn")
    return URGENCY.index(experiment.decision), healthy, not experiment.verdict["threshold_crossed"]
