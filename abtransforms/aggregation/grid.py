"""The rows that must exist, whether or not anything happened."""

from datetime import date

import polars as pl

from abtransforms.config import Project

CELL = ["experiment", "period", "variant"]


def cell_days(project: Project, through: date) -> pl.DataFrame:
    """Each variant in each period, on every day from the period's start."""
    rows = [
        (name, period, list(experiment.variant_names), start, newest)
        for name, experiment in project.experiments.items()
        for newest in [project.newest_day(name, through)]
        for period, start in enumerate(experiment.period_starts(newest))
    ]
    periods = pl.DataFrame(rows, schema=[*CELL, "start", "newest"], orient="row")
    return periods.explode("variant").select(*CELL, day=pl.date_ranges("start", "newest")).explode("day")


def metrics_of(project: Project) -> pl.DataFrame:
    """Each experiment's metrics, with what the totals need to know of them."""
    traits = {
        metric: (
            project.wait_micros(metric),
            terms[0].cap if getattr(project.metrics[metric], "cap", None) else None,
            terms[0].cap_quantile is not None,
            any(term.sums_value for term in terms),
            len(terms) > 1,
        )
        for metric, terms in project.terms.items()
    }
    rows = [(name, metric, *traits[metric]) for name, e in project.experiments.items() for metric in e.roles]
    schema = {
        "experiment": pl.String,
        "metric": pl.String,
        "wait": pl.Int64,
        "fixed_cap": pl.Float64,
        "has_percentile": pl.Boolean,
        "sums_value": pl.Boolean,
        "is_paired": pl.Boolean,
    }
    return pl.DataFrame(rows, schema=pl.Schema(schema), orient="row")
