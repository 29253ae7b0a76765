"""What a check is, and how its findings become rows of daily_checks."""

from collections.abc import Callable, Iterable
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

    def findings(self, facts: Facts) -> pl.DataFrame:
        """The days that were measured, with the `finding` of those that did not pass."""
        measured = self.measure(facts)
        unwell = measured["status"] != "pass"
        findings = pl.Series("finding", dtype=pl.String).extend_constant(None, measured.height)
        if unwell.any():
            findings.scatter(unwell.arg_true(), list(map(self.explain, measured.filter(unwell).to_dicts())))
        return measured.select(
            *DAY, "status", findings, pl.col("value").cast(pl.Float64), check_name=pl.lit(self.name)
        )


def run_checks(checks: Iterable[Check], facts: Facts) -> pl.DataFrame:
    """The rows of daily_checks, in the order of `checks`, each with its `finding` if it did not pass."""
    everyone = facts.plan.experiments["experiment"]
    rows, found = [], []
    for check in checks:
        if experiments := set(check.applies(facts) if check.applies else everyone):
            rows += [(name, check.name, check.passed, check.usual) for name in experiments]
            found.append(check.findings(facts))
    schema = dict.fromkeys(["experiment", "check_name", "passed"], pl.String) | {"usual": pl.Float64}
    days = attach(pl.DataFrame(rows, schema, orient="row"), facts.plan.days.select(DAY), "experiment")
    finding = pl.col("finding")
    return attach(days, pl.concat(found), [*DAY, "check_name"]).with_columns(
        pl.col("status").fill_null("pass"),
        value=pl.coalesce("value", "usual"),
        detail=pl.coalesce(finding.str.head(1).str.to_uppercase() + finding.str.slice(1) + ".", "passed"),
    )


def status(*, fail: pl.Expr | bool = False, warn: pl.Expr | bool = False) -> pl.Expr:
    return pl.when(fail).then(pl.lit("fail")).when(warn).then(pl.lit("warn")).otherwise(pl.lit("pass"))


def worst(rows: pl.DataFrame, *by: str | pl.Expr) -> pl.DataFrame:
    """For each experiment and day, the row that sorts first."""
    return rows.sort(*by, nulls_last=True).unique(DAY, keep="first", maintain_order=True)
