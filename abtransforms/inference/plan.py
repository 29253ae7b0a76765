"""The configuration as frames, so that all experiments and days can be judged at once."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from math import ceil, inf
from typing import Any

import polars as pl

from abtransforms.config import Project, Term
from abtransforms.config.base import label
from abtransforms.schemas.counts import Counts

DAY = ["experiment", "day"]
VARIANT_DAY = ["experiment", "variant", "day"]


def attach(frame: pl.DataFrame, other: pl.DataFrame, on: list[str] | str) -> pl.DataFrame:
    """`frame`, in its order, with the columns of the matching row of `other`, or nulls."""
    return frame.join(other, on=on, how="left", maintain_order="left")


@dataclass(frozen=True)
class Plan:
    project: Project
    counts: Counts

    @cached_property
    def experiments(self) -> pl.DataFrame:
        """One row per experiment: its rules, its dates and the labels by which the data knows it."""
        rows = [
            {
                "experiment": name,
                "label": label(name),
                "source": experiment.source,
                "control": experiment.control,
                "primary": experiment.primary,
                "start": experiment.start,
                "end": experiment.end,
                "last_day": self.project.last_day(name),
                "threshold": experiment.threshold,
                "min_days": experiment.min_days,
                "min_units": experiment.min_units,
                "floor": experiment.allocation_floor,
                "is_adaptive": bool(experiment.adaptive),
                "has_segments": bool(experiment.segments),
                "has_activation": bool(experiment.activation),
            }
            for name, experiment in self.project.experiments.items()
        ]
        newest = self.counts.totals.group_by("experiment").agg(newest_day=pl.col("day").max())
        frame = _frame(rows, end=pl.Date, last_day=pl.Date, floor=pl.Float64)
        return frame.join(newest, on="experiment").sort("experiment")

    @cached_property
    def days(self) -> pl.DataFrame:
        """One row per experiment and day, in order, with the experiment's columns."""
        excluded = [
            (name, day, True)
            for name, experiment in self.project.experiments.items()
            for day in set(experiment.exclude_days)
        ]
        schema = {"experiment": pl.String, "day": pl.Date, "is_excluded": pl.Boolean}
        days = self.experiments.with_columns(day=pl.date_ranges("start", "newest_day")).explode("day")
        return attach(days, pl.DataFrame(excluded, schema, orient="row"), DAY).with_columns(
            pl.col("is_excluded").fill_null(False),
            day_number=(pl.col("day") - pl.col("start")).dt.total_days() + 1,
            planned_days=(pl.col("last_day") - pl.col("start")).dt.total_days() + 1,
            is_last=pl.col("day").eq_missing(pl.col("last_day")),
            is_enrolling=(pl.col("day") <= pl.col("end")).fill_null(True),
        )

    @cached_property
    def metrics(self) -> pl.DataFrame:
        """One row per experiment and metric: its role, its goal, and what its terms imply."""
        traits = {
            name: {
                "metric": name,
                "goal": metric.goal,
                "direction": 1 if metric.goal == "maximize" else -1,
                "wait_days": ceil(self.project.wait(name) / timedelta(1)),
                **_traits(*self.project.terms[name]),
            }
            for name, metric in self.project.metrics.items()
        }
        return _frame(
            [
                {"experiment": name, "role": role, **traits[metric]}
                for name, experiment in self.project.experiments.items()
                for metric, role in experiment.roles.items()
            ]
        )

    @cached_property
    def allocations(self) -> pl.DataFrame:
        """One row per experiment, declared split and variant. `day` is the split's first day."""
        return _frame(
            [
                {
                    "experiment": name,
                    "variant": variant,
                    "day": period.start,
                    "period": number,
                    "position": position,
                    "is_control": variant == experiment.control,
                    "declared_share": share,
                }
                for name, experiment in self.project.experiments.items()
                for number, period in enumerate(experiment.planned_periods)
                for position, (variant, share) in enumerate(period.shares.items())
            ]
        )

    @cached_property
    def shares(self) -> pl.DataFrame:
        """One row per experiment, variant and day, in order: the split that was in force.

        `share` is the declared share or, in an adaptive experiment, the one that was served.
        """
        days = self.days.select(*DAY, "is_adaptive", entry=pl.min_horizontal("day", "end"), start="start")
        shares = _in_force(days, self.allocations).with_columns(share="declared_share")
        if self.experiments["is_adaptive"].any():
            served = self.counts.served.filter(pl.col("weight").sum().over(DAY) > 0)
            weights = _in_force(days.filter("is_adaptive"), served).select(*VARIANT_DAY, "weight")
            weight, total = pl.col("weight").fill_null(0), pl.col("weight").sum().over(DAY)
            shares = attach(shares, weights, VARIANT_DAY).with_columns(
                share=pl.when(total > 0).then(weight / total).otherwise("share"),
                period=pl.when("is_adaptive")
                .then((pl.col("entry") - pl.col("start")).dt.total_days())
                .otherwise("period"),
            )
        return shares.sort("experiment", "position", "day").select(
            *VARIANT_DAY,
            "period",
            "position",
            "is_control",
            "is_adaptive",
            "declared_share",
            "share",
            has_begun=(pl.col("declared_share") > 0).cum_max().over("experiment", "variant"),
        )

    @cached_property
    def period_shares(self) -> pl.DataFrame:
        """One row per experiment, period and variant."""
        key = ["experiment", "period", "variant"]
        return self.shares.select(*key, "is_control", "is_adaptive", "share").unique(key, maintain_order=True)


def _traits(term: Term, paired: Term | None = None) -> dict[str, Any]:
    is_cuped = paired is not None and paired.opens < timedelta(0)
    is_ratio = paired is not None and not is_cuped
    is_counted = not (term.sums_value or is_ratio)
    return {
        "is_cuped": is_cuped,
        "is_ratio": is_ratio,
        "is_unbounded": term.sums_value or term.cap != 1,
        "lowest": 0.0 if is_counted else -inf,
        "highest": float(term.cap or inf) if is_counted else inf,
    }


def _in_force(days: pl.DataFrame, splits: pl.DataFrame) -> pl.DataFrame:
    """For each day, the rows of the latest split that began by then, or by the end of enrolment."""
    begins = splits.select("experiment", since="day").unique().sort("since")
    latest = days.sort("entry").join_asof(
        begins, left_on="entry", right_on="since", by="experiment", check_sortedness=False
    )
    return latest.join(splits.rename({"day": "since"}), on=["experiment", "since"])


def _frame(rows: list[dict[str, str | float | date | None]], **types: type[pl.DataType]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema_overrides=types)
