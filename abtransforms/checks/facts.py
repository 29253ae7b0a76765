"""What the checks look at. A frame that several of them need is built once."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from abtransforms.config import Project
from abtransforms.config.base import label
from abtransforms.inference.experiments import Inference
from abtransforms.inference.plan import DAY, Plan, attach
from abtransforms.schemas.counts import Counts
from abtransforms.schemas.results import DAILY_CHECKS

CHANGES = ("units", "crossovers", "activated")
TALLIES = ("rows", "rows_without_id")


@dataclass(frozen=True)
class Facts:
    project: Project
    counts: Counts
    inference: Inference

    @property
    def plan(self) -> Plan:
        return self.inference.plan

    @property
    def nothing(self) -> pl.DataFrame:
        """The measure of a check that has found nothing, so that every day passes."""
        return DAILY_CHECKS.empty()

    def experiments_with(self, trait: str) -> pl.Series:
        """The experiments that have a metric with one of the traits in `Plan.metrics`."""
        return self.plan.metrics.filter(trait)["experiment"]

    @cached_property
    def enrolment(self) -> pl.DataFrame:
        """Units so far, for each experiment, period begun, variant and day, with the planned share."""
        cell = ["experiment", "period", "variant"]
        current = self.plan.shares.filter("is_control").select(*DAY, current="period")
        cells = current.join(self.plan.period_shares, on="experiment").filter(
            pl.col("period") <= pl.col("current")
        )
        changes = self.counts.cohorts.group_by(*cell, "day").agg(pl.col(CHANGES).sum())
        dense = attach(cells.drop("current").sort("day"), changes, [*cell, "day"])
        return dense.with_columns(pl.col(CHANGES).fill_null(0).cum_sum().over(cell))

    @cached_property
    def totals(self) -> pl.DataFrame:
        """Units and crossovers so far, for each experiment and day."""
        return self.enrolment.group_by(DAY).agg(pl.col("units", "crossovers").sum())

    @cached_property
    def exposure_rows(self) -> pl.DataFrame:
        """Each experiment's own rows by variant label and day: those of its enrolment and those undated."""
        census = self.counts.census.filter(pl.col("variant").is_not_null()).rename({"experiment": "label"})
        experiments = self.plan.experiments.select("experiment", "source", "label", "start", "end")
        own = pl.concat(
            [
                experiments.join(census, on=["source", "label"]),
                experiments.join(census.filter(pl.col("label").is_null()).drop("label"), on="source"),
            ]
        )
        in_time = pl.col("day").is_between("start", pl.coalesce("end", "day")).fill_null(True)
        return own.filter(in_time).select(*DAY, "source", "variant", *TALLIES)

    @cached_property
    def reads(self) -> pl.DataFrame:
        """One row for each stream of events that an experiment reads; `event` is a label, or null for all."""
        rows = []
        for name, experiment in self.project.experiments.items():
            for metric in experiment.roles:
                rows += [
                    (name, metric, term.source, term.event and label(term.event), term.sums_value)
                    for term in self.project.terms[metric]
                ]
            if activation := experiment.activation:
                event = activation.event and label(activation.event)
                rows.append((name, "activation", activation.source, event, False))
        schema = dict.fromkeys(["experiment", "metric", "source", "event"], pl.String)
        return pl.DataFrame(list(dict.fromkeys(rows)), schema | {"sums_value": pl.Boolean}, orient="row")

    def so_far(self, daily: pl.DataFrame, by: list[str], *columns: str) -> pl.DataFrame:
        """Running sums of `columns` from each experiment's start, for every group of `by` in `daily`."""
        key = ["experiment", *by]
        days = self.plan.days.select(DAY).join(
            daily.select(key).unique(), on="experiment", maintain_order="left"
        )
        sums = daily.group_by(*key, "day").agg(pl.col(columns).sum())
        return attach(days, sums, [*key, "day"]).with_columns(
            pl.col(columns).fill_null(0).cum_sum().over(key)
        )
