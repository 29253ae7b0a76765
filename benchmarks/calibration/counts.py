"""Counts for many like experiments, built from arrays instead of raw events."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from abtransforms import config
from abtransforms.decision import decide
from abtransforms.inference.experiments import infer
from abtransforms.schemas.counts import CENSUS, COHORTS, SERVED, TOTALS, Counts

START = date(2026, 3, 1)
# The sums over a day's new units, of the value y and its paired term x, that stand on an array's first axis.
SUMS = ("units", "y", "yy", "yyy", "nonzero", "x", "xx", "xy")


def day(number):
    return START + timedelta(number - 1)


def variant_names(count):
    return ["control", *"bcdefghijklmnopqrstuvwxyz"[: count - 1]]


def sums_of(y, x=0):
    """SUMS along the last axis of units' values."""
    y, x = np.broadcast_arrays(np.asarray(y, float), x)
    return np.stack([term.sum(-1) for term in (np.ones_like(y), y, y**2, y**3, y != 0, x, x**2, x * y)])


def flags(converted, units):
    """SUMS of values that are 0 or 1."""
    converted, units = np.broadcast_arrays(converted, units)
    return np.stack([units, *[converted] * 4, *[0 * units] * 3]).astype(float)


def project_of(experiments, metrics, settings):
    """A project of like experiments. Those in `settings` are an experiment's, apart from `start`."""
    document = {
        "sources": {"exposures": {"path": "exposures"}, "events": {"path": "events"}},
        "metrics": metrics,
        "experiments": {f"e{number}": {"start": START, **settings} for number in range(experiments)},
    }
    return config.parse(document, Path())


def counts_of(project, sums, served=None):
    """`sums` holds for each metric an array shaped (SUMS, experiments, days, variants).

    A unit has all of its events on the day that it enters. `served` is shaped (experiments, days, variants).
    """
    experiment = next(iter(project.experiments.values()))
    units = sums[experiment.primary][0]
    days = units.shape[1]
    firsts = [(start - START).days for start in experiment.period_starts(day(days))]
    period = np.searchsorted(firsts, np.arange(days), side="right") - 1

    def frame(first=0, **arrays):
        index = np.indices(next(iter(arrays.values())).shape).reshape(3, -1)
        keys = {
            "experiment": pl.Series(list(project.experiments)).gather(index[0]),
            "day": np.datetime64(START) + first + index[1],
            "variant": pl.Series(experiment.variant_names).gather(index[2]),
        }
        return pl.DataFrame(keys | {name: values.ravel() for name, values in arrays.items()})

    totals = [
        frame(first, **_moments(new[:, :, first:] * (period[first:] == number)[:, None])).with_columns(
            metric=pl.lit(metric), period=number, cap=None
        )
        for metric, new in sums.items()
        for number, first in enumerate(firsts)
    ]
    cohorts = frame(units=units, period=np.broadcast_to(period[:, None], units.shape)).filter(
        pl.col("units") > 0
    )
    exposures = cohorts.select("day", "experiment", "variant", source=pl.lit("exposures"), rows="units")
    events = pl.DataFrame({"day": map(day, range(1, days + 1)), "source": "events", "rows": 1.0})
    census = pl.concat([exposures, events], how="diagonal")
    return Counts(
        TOTALS.conform(pl.concat(totals)),
        COHORTS.conform(cohorts.with_columns(entered_on="day", crossovers=0, activated="units")),
        CENSUS.conform(census.with_columns(event=None, rows_without_id=0, unusable_values=0)),
        served=SERVED.empty() if served is None else SERVED.conform(frame(weight=served)),
    )


def judge(project, counts, lifts=True):
    """The tables that a run would publish, by name."""
    inference = infer(project, counts, lifts=lifts)
    tables = {table.name: table.conform(frame) for table, frame in decide(project, counts, inference).items()}
    return tables | {"daily_results": inference.results, "segment_results": inference.segment_results}


def _moments(new):
    n, y, yy, yyy, nonzero, x, xx, xy = new.cumsum(axis=2)
    mean, degrees = y / np.maximum(n, 1), np.where(n > 1, n - 1, np.nan)
    return {
        "units": n,
        "total": y,
        "variance": np.maximum(yy - y * mean, 0) / degrees,
        "cubed_deviations": yyy - 3 * mean * yy + 2 * n * mean**3,
        "nonzero_units": nonzero,
        "active_units": new[SUMS.index("nonzero")],
        "paired_total": x,
        "paired_variance": np.maximum(xx - x**2 / np.maximum(n, 1), 0) / degrees,
        "covariance": (xy - x * mean) / degrees,
    }
