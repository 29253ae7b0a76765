"""What a check is, and how its findings become rows of daily_checks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from abtransforms.checks.facts import Facts
from abtransforms.inference.plan import DAY, attach

Row = dict[str, Any]


@dataclass(frozen=True)
class Check:
    """`measure` gives experiment, day, `value`, `status` and whatever `explain` needs, at most once a day.

    A day that it leaves out passes with the value `usual`. `explain` words a row that did not pass, as the
    finding and the remedy, in one sentence without its capital and full stop.
    """

    name: str
    description: str
    measure: Callable[[Facts], pl.DataFrame]
    explain: Callable[[Row], str]
    passed: str
    usual: float | None = None
    applies: Callable[[Facts], pl.Series] | None = None  # the experiments that it is for; by default all
    explains_no_data: bool = False  # whether its warning tells why an experiment is still too early

    def run(self, facts: Facts) -> pl.DataFrame:
        """Rows of daily_checks, with the `finding` of those that did not pass."""
        days = facts.plan.days.select(DAY)
        if self.applies:
            days = days.filter(pl.col("experiment").is_in(self.applies(facts).implode()))
        if days.is_empty():
            return days
        measured = self.measure(facts)
        unwell = measured["status"] != "pass"
        findings = pl.repeat(None, measured.height, dtype=pl.String, eager=True)
        if unwell.any():
            findings.scatter(unwell.arg_true(), list(map(self.explain, measured.filter(unwell).to_dicts())))
        measured = measured.select(*DAY, "status", pl.col("value").cast(pl.Float64), finding=findings)
        finding = pl.col("finding")
        return attach(days, measured, DAY).with_columns(
            pl.col("status").fill_null("pass"),
            pl.col("value").fill_null(pl.lit(self.usual, pl.Float64)),
            check_name=pl.lit(self.name),
            detail=(finding.str.head(1).str.to_uppercase() + finding.str.slice(1) + ".").fill_null(
                self.passed
            ),
        )


def status(*, fail: pl.Expr | bool = False, warn: pl.Expr | bool = False) -> pl.Expr:
    return pl.when(fail).then(pl.lit("fail")).when(warn).then(pl.lit("warn")).otherwise(pl.lit("pass"))


def worst(rows: pl.DataFrame, *by: str | pl.Expr) -> pl.DataFrame:
    """For each experiment and day, the row that sorts first."""
    return rows.sort(*by, nulls_last=True).unique(DAY, keep="first", maintain_order=True)
