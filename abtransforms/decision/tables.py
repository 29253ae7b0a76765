"""The tables of judgement, each from the one before."""

import polars as pl

from abtransforms.checks import CHECKS, sample_ratio
from abtransforms.checks.base import run_checks
from abtransforms.checks.facts import Facts
from abtransforms.config import Project
from abtransforms.decision.allocation import next_allocation
from abtransforms.decision.contenders import contenders
from abtransforms.decision.reasons import reason
from abtransforms.decision.rule import decisions
from abtransforms.inference.experiments import Inference
from abtransforms.inference.plan import DAY, VARIANT_DAY, attach
from abtransforms.schemas.counts import Counts
from abtransforms.schemas.results import DAILY_CHECKS, DAILY_DECISIONS, DAILY_TRAFFIC, NEXT_ALLOCATION
from abtransforms.schemas.table import Table


def decide(project: Project, counts: Counts, inference: Inference) -> dict[Table, pl.DataFrame]:
    """The checks, decisions and traffic of every experiment and day, and the split to serve next."""
    facts = Facts(project, counts, inference)
    checks = run_checks(CHECKS, facts)
    days = _with_health(facts, checks)
    variants = contenders(inference, days)
    decided = decisions(variants, days)
    reasons = pl.Series(map(reason, decided.iter_rows(named=True)), dtype=pl.String)
    tables = {
        DAILY_CHECKS: checks,
        DAILY_DECISIONS: decided.with_columns(reason=reasons),
        DAILY_TRAFFIC: _traffic(facts),
        NEXT_ALLOCATION: next_allocation(inference.plan, variants, decided),
    }
    return {table: frame.select(table.schema.names()) for table, frame in tables.items()}


def _with_health(facts: Facts, checks: pl.DataFrame) -> pl.DataFrame:
    """Each day with its units, its sample ratio, its failed checks and a warning that explains a wait."""
    name, status, finding = pl.col("check_name"), pl.col("status"), pl.col("finding")
    failed = checks.filter(status == "fail").group_by(DAY).agg(failed_checks=name, failure=finding.first())
    telling = name.is_in([check.name for check in CHECKS if check.explains_no_data])
    hints = checks.filter(status == "warn", telling).group_by(DAY).agg(hint=finding.first())
    split = checks.filter(name == sample_ratio.CHECK.name).select(*DAY, srm_p_value="value")
    days = facts.plan.days
    for part in (facts.totals.rename({"crossovers": "crossover_units"}), split, failed, hints):
        days = attach(days, part, DAY)
    return days.with_columns(
        is_valid=pl.col("failure").is_null(),
        srm_failed=pl.col("failed_checks").list.contains(sample_ratio.CHECK.name).fill_null(False),
    )


def _traffic(facts: Facts) -> pl.DataFrame:
    cohorts, units = facts.counts.cohorts, pl.col("units").sum()
    new = cohorts.filter(pl.col("entered_on") == pl.col("day")).group_by(VARIANT_DAY).agg(new_units=units)
    so_far = facts.enrolment.group_by(VARIANT_DAY).agg(units)
    traffic = attach(attach(facts.plan.shares, new, VARIANT_DAY), so_far, VARIANT_DAY)
    return traffic.with_columns(pl.col("new_units").fill_null(0), planned_share="share")
