"""The rows that say how experiments were defined, and which weights they were given."""

import polars as pl

from abtransforms.schemas.counts import SERVED
from abtransforms.schemas.history import ALLOCATION_LOG, EXPERIMENTS
from abtransforms.steps.scope import Scope
from abtransforms.store import Store


def experiment_rows(scope: Scope) -> pl.DataFrame:
    project = scope.project
    rows = [
        {
            "experiment": name,
            "first_day": experiment.start,
            "last_day": project.last_day(name),
            "newest_day": project.newest_day(name, scope.through),
            "control": experiment.control,
            "primary_metric": experiment.primary,
            "threshold": experiment.threshold,
            # The owner's SQL may hold a secret.
            "settings": experiment.model_dump_json(by_alias=True, exclude={"activation": {"where"}}),
            "definition_hash": scope.hashes[name],
        }
        for name, experiment in project.experiments.items()
    ]
    return pl.DataFrame(rows, schema=EXPERIMENTS.schema)


def published_weights(scope: Scope, store: Store) -> pl.DataFrame:
    """The rows of ALLOCATION_LOG whose day has come, and which were therefore served."""
    if not any(experiment.adaptive for experiment in scope.project.experiments.values()):
        return ALLOCATION_LOG.empty()
    log = store.read(ALLOCATION_LOG)
    return log.filter(
        pl.col("experiment").is_in(list(scope.project.experiments)), pl.col("day") <= scope.through
    )


def served_from_log(scope: Scope, log: pl.DataFrame) -> pl.DataFrame:
    names = [name for name, e in scope.project.experiments.items() if e.adaptive and not e.adaptive.source]
    return SERVED.conform(log.filter(pl.col("experiment").is_in(names)))


def extended_log(scope: Scope, log: pl.DataFrame, next_allocation: pl.DataFrame) -> pl.DataFrame:
    names = [name for name, experiment in scope.project.experiments.items() if experiment.adaptive]
    upcoming = next_allocation.filter(pl.col("experiment").is_in(names), pl.col("serve_from") > scope.through)
    return pl.concat([log, ALLOCATION_LOG.conform(upcoming.rename({"serve_from": "day"}))])
