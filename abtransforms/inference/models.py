"""Posteriors for a frame that mixes metrics, in one batch for each model."""

from collections import defaultdict

import polars as pl

from abtransforms.config import Project
from abtransforms.inference.posteriors import with_posteriors

# These settings decide what is counted. Metrics that differ in no others share a model.
COUNTING = {"source", "event", "where", "window", "delay", "cuped", "cap", "numerator", "denominator"}


def posteriors(project: Project, frame: pl.DataFrame, by: list[str], lifts: bool = True) -> pl.DataFrame:
    """`with_posteriors` under each row's own `metric`. `frame` has a row, and its order is not kept."""
    alike = defaultdict(list)
    for name in frame["metric"].unique().sort():
        alike[project.metrics[name].model_dump_json(exclude=COUNTING)].append(name)
    return pl.concat(
        with_posteriors(
            frame.filter(pl.col("metric").is_in(names)), project.metrics[names[0]], by=by, lifts=lifts
        )
        for names in alike.values()
    )
