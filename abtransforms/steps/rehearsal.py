"""A run that leaves nothing behind, to try a configuration on its sources."""

import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

import polars as pl

from abtransforms.alerts.sending import require_usable
from abtransforms.config import Project
from abtransforms.config.destinations import Alerts
from abtransforms.counting.statements import ref
from abtransforms.schemas.results import DAILY_CHECKS, DAILY_RESULTS
from abtransforms.steps.inputs import open_inputs
from abtransforms.steps.pipeline import explained, stages
from abtransforms.steps.scope import choose_scope
from abtransforms.store import Store


class Rehearsal(NamedTuple):
    units: pl.DataFrame  # each variant's newest primary totals
    findings: pl.DataFrame  # the newest checks that did not pass
    notes: tuple[str, ...]


def rehearse(project: Project, through: date | None) -> Rehearsal:
    with explained(project), tempfile.TemporaryDirectory() as folder:
        require_usable(project.alerts.urls)
        scope = choose_scope(project, Store(project.results_path), through, None)
        elsewhere = {"results": str(Path(folder) / "results.duckdb"), "alerts": Alerts(), "publish_to": None}
        trial = project.model_copy(update=elsewhere)
        upcoming = [
            name for name, experiment in project.experiments.items() if experiment.start > scope.through
        ]
        with open_inputs(replace(scope, project=trial.only(upcoming))) as inputs, inputs.engine.reading():
            for feed in inputs.feeds.values():
                inputs.engine.define_feed("feed", feed)
                sample = f"select * from {ref('feed')} limit 1000"
                inputs.engine.fetch(
                    f"select count(*) as units from (select distinct * from ({sample}) as s) as d"
                )
        list(stages(trial.only(scope.project.experiments), scope.through))
        store, is_newest = Store(trial.results_path), pl.col("day") == pl.col("day").max().over("experiment")
        results, checks = (store.read(table).filter(is_newest) for table in (DAILY_RESULTS, DAILY_CHECKS))
    return Rehearsal(
        results.filter(role="primary").select("experiment", "day", "variant", "units", "metric", "total"),
        checks.filter(pl.col("status") != "pass").select("experiment", "check_name", "status", "detail"),
        scope.notes,
    )
