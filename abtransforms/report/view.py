"""What the pages know about one experiment."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from abtransforms.phrases import undated_reason

Row = dict[str, Any]
Series = dict[str, list[Any]]  # each column's values, day by day

# Okabe and Ito's palette, which readers with any kind of colour blindness can tell apart.
CHALLENGER_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9")
CONTROL_COLOUR = "#6b7480"


@dataclass(frozen=True)
class ExperimentView:
    name: str
    settings: Row
    control: str
    threshold: float
    last_day: date | None
    verdict: Row  # the newest row of daily_decisions
    results: list[Row]  # every metric on the newest day
    history: dict[str, Series]  # the primary metric, by variant
    traffic: dict[str, Series]
    segments: list[Row]  # the primary metric on the newest day
    checks: list[Row]
    alerts: list[Row]

    @property
    def day(self) -> date:
        return self.days[-1]

    @property
    def days(self) -> list[date]:
        return self.history[self.control]["day"]

    @property
    def decision(self) -> str:
        return str(self.verdict["decision"])

    @property
    def reason(self) -> str:
        text = undated_reason(self.verdict)
        opens_with_label = text.startswith(tuple(f"{name} " for name in self.variants))
        return text if opens_with_label else text[:1].upper() + text[1:]

    @cached_property
    def allocations(self) -> dict[date, dict[str, float]]:
        """The new weights at each change of the split that has taken effect."""
        steps = {step["from"]: step["variants"] for step in self.settings["allocations"]}
        return {day: steps[str(day)] for day in self.days if str(day) in steps}

    @cached_property
    def variants(self) -> list[str]:
        """The control, then the others as they were declared."""
        return _ordered(self.history, [self.control, *self.settings["variants"]])

    @cached_property
    def metrics(self) -> dict[str, list[Row]]:
        """Each metric's newest rows, in the order of `variants`. The primary metric comes first."""
        rows = {(row["metric"], row["variant"]): row for row in self.results}
        declared = [self.verdict["metric"], *self.settings["guardrails"], *self.settings["secondary"]]
        names = _ordered({metric for metric, _ in rows}, declared)
        return {metric: [rows[metric, variant] for variant in self.variants] for metric in names}

    @property
    def primary(self) -> list[Row]:
        return self.metrics[self.verdict["metric"]]

    @cached_property
    def challengers(self) -> list[Row]:
        """Their primary rows, the leader's first and then from the best down."""

        def standing(row: Row) -> tuple[bool, float, float]:
            gain = (row["lift"] or 0) * direction(row)  # parts those that are all sure to beat the control
            return row["variant"] == self.verdict["leader"], round(row["p_beats_control"] or 0, 3), gain

        return sorted(self.primary[1:], key=standing, reverse=True)

    @cached_property
    def leader(self) -> Row | None:
        named = (row for row in self.primary if row["variant"] == self.verdict["leader"])
        return next((row for row in named if row["p_best"] is not None), None)

    @property
    def put_out(self) -> str | None:
        """A variant that would lead on the primary metric, were it still in the running."""
        best = max(self.primary, key=lambda row: row["p_best"] or 0)
        return best["variant"] if self.leader and best["p_best"] > self.leader["p_best"] + 1e-9 else None

    @cached_property
    def p_best_change(self) -> float | None:
        """How far today's leader has moved since the day before, whoever led then."""
        if not self.leader or len(self.days) < 2:
            return None
        before, now = self.history[self.leader["variant"]]["p_best"][-2:]
        return None if before is None else float(now - before)

    @cached_property
    def colours(self) -> dict[str, str]:
        """The variants that charts draw: the control, and as many of the best as there are colours."""
        best = {row["variant"] for row in self.challengers[: len(CHALLENGER_COLOURS)]}
        charted = [variant for variant in self.variants if variant in best]
        return {self.control: CONTROL_COLOUR} | dict(zip(charted, CHALLENGER_COLOURS, strict=False))

    @property
    def uncharted(self) -> list[str]:
        return [variant for variant in self.variants if variant not in self.colours]

    @cached_property
    def levels(self) -> dict[str, dict[str, list[Row]]]:
        """The charted variants' rows by segment and level, the largest level first."""
        order = list(self.colours)
        rows = [row for row in self.segments if row["variant"] in order]
        segments: dict[str, dict[str, list[Row]]] = {}
        for row in sorted(rows, key=lambda row: (order.index(row["variant"]), -row["units"])):
            segments.setdefault(row["segment"], {}).setdefault(row["level"], []).append(row)
        return dict(sorted(segments.items()))

    def checks_that(self, status: str) -> list[Row]:
        return [check for check in self.checks if check["status"] == status]


def is_rate(row: Row) -> bool:
    """Whether a metric's mean is a share of units, and so reads best as a percentage."""
    return row["prior_alpha"] is not None


def direction(row: Row) -> int:
    """1 where more of a metric is better, and -1 where less is."""
    return 1 if row["goal"] == "maximize" else -1


def _ordered(names: Collection[str], first: list[str]) -> list[str]:
    return [name for name in dict.fromkeys([*first, *sorted(names)]) if name in names]
