"""Cumulative totals per variant, and the cohorts of exposed units."""

from datetime import date

import polars as pl

from abtransforms.aggregation.grid import CELL, cell_days, metrics_of
from abtransforms.aggregation.sums import ENGINE, accumulate, moments
from abtransforms.config import Project
from abtransforms.schemas.changes import ACTIVATED, EXPOSED, Changes
from abtransforms.schemas.counts import COHORTS, TOTALS


def totals(project: Project, changes: Changes, through: date) -> pl.DataFrame:
    grid = (
        cell_days(project, through)
        .lazy()
        .join(metrics_of(project).lazy(), on="experiment", maintain_order="left")
    )
    return TOTALS.conform(moments(accumulate(grid, changes)).collect(engine=ENGINE))


def cohorts(changes: Changes) -> pl.DataFrame:
    wait = pl.col("wait")
    return COHORTS.conform(
        changes.units.filter(wait.is_in([EXPOSED, ACTIVATED]))
        .group_by(*CELL, "entered_on", "day")
        .agg(
            pl.col("units", "crossovers").filter(wait == EXPOSED).sum(),
            activated=pl.col("units").filter(wait == ACTIVATED).sum(),
        )
    )
