"""From the published tables to one view of each experiment."""

import json
from datetime import date

import polars as pl

from abtransforms.inference.posteriors import POSTERIOR_PARAMETERS, STATISTICS
from abtransforms.report.view import ExperimentView, Row, Series
from abtransforms.schemas.history import ALERTS, EXPERIMENTS, LATEST_DECISIONS, LATEST_RESULTS
from abtransforms.schemas.results import (
    DAILY_CHECKS,
    DAILY_DECISIONS,
    DAILY_RESULTS,
    DAILY_TRAFFIC,
    SEGMENT_RESULTS,
)
from abtransforms.store import Store

NEWEST = "(experiment, day) in (select experiment, newest_day from experiments)"
PRIMARY = "role = 'primary'"
CHARTED = ("day", "p_best", "lift", "lift_low", "lift_high", "mean_low", "model", *POSTERIOR_PARAMETERS)
TRAFFIC = ("units", "planned_units", "share", "planned_share")
NEWEST_RUN = "select last_day from runs order by finished_at desc limit 1"


def read_results(store: Store) -> tuple[date, list[ExperimentView]]:
    """The day that the results reach, and every experiment that has a published day, by name."""
    with store.reading():  # so that no page mixes two runs
        runs, experiments = store.records(NEWEST_RUN), _read(store)
    days = [run["last_day"] for run in runs] + [experiment.day for experiment in experiments]
    return max(days, default=date.min), experiments


def _read(store: Store) -> list[ExperimentView]:
    decisions = _rows(store.read(LATEST_DECISIONS))
    invalid = store.read(DAILY_DECISIONS, where="decision = 'invalid'")
    history = _series(_sound(store.read(DAILY_RESULTS, where=PRIMARY), invalid), CHARTED)
    results = _rows(_sound(store.read(LATEST_RESULTS), invalid))
    segments = _rows(_sound(store.read(SEGMENT_RESULTS, where=f"{PRIMARY} and {NEWEST}"), invalid))
    traffic = _series(_with_plan(store.read(DAILY_TRAFFIC)), TRAFFIC)
    checks = _rows(store.read(DAILY_CHECKS, where=NEWEST))
    alerts = _rows(store.read(ALERTS).sort("day", "kind"))
    return [
        ExperimentView(
            name=name,
            settings=json.loads(definition["settings"]),
            control=definition["control"],
            threshold=definition["threshold"],
            last_day=definition["last_day"],
            verdict=decisions[name][0],
            results=results[name],
            history=history[name],
            traffic=traffic[name],
            segments=segments.get(name, []),
            checks=checks.get(name, []),
            alerts=[alert for alert in alerts.get(name, []) if alert["day"] >= definition["first_day"]],
        )
        for name, (definition,) in sorted(_rows(store.read(EXPERIMENTS)).items())
        if all(name in table for table in (decisions, results, history, traffic))
    ]


def _sound(results: pl.DataFrame, invalid: pl.DataFrame) -> pl.DataFrame:
    """`results` without the estimates that would mislead: an invalid day's, and those of a prior alone."""
    comparison = [name for name in ("experiment", "metric", "segment", "level", "day") if name in results]
    seen = pl.col("units") > 0
    compared = seen & (seen.sum().over(comparison) > 1)
    return (
        results.join(invalid.select("experiment", "day", "decision"), on=["experiment", "day"], how="left")
        .with_columns(pl.when(compared & pl.col("decision").is_null()).then(pl.col(STATISTICS)))
        .sort(*comparison, "variant")
    )


def _with_plan(traffic: pl.DataFrame) -> pl.DataFrame:
    entered = pl.col("new_units").sum().over("experiment", "day")
    return (
        traffic.sort("experiment", "day")
        .with_columns(entered=entered, share=pl.when(entered > 0).then(pl.col("new_units") / entered))
        .with_columns(
            planned_units=(pl.col("entered") * pl.col("planned_share"))
            .fill_null(0)
            .cum_sum()
            .over("experiment", "variant")
        )
    )


def _rows(frame: pl.DataFrame) -> dict[str, list[Row]]:
    return dict(frame.rows_by_key("experiment", named=True))


def _series(frame: pl.DataFrame, columns: tuple[str, ...]) -> dict[str, dict[str, Series]]:
    """By experiment and variant. Plain lists, which spare each line of each chart a query."""
    grouped = _rows(frame.group_by("experiment", "variant").agg(columns))
    return {name: {row.pop("variant"): row for row in rows} for name, rows in grouped.items()}
