"""Posteriors for a frame that mixes metrics, in one batch for each model."""

import polars as pl

from abtransforms.config import Project
from abtransforms.inference.posteriors import ADDED, COUNTS, with_posteriors

# These settings decide what is counted. Metrics that differ in no others share a model.
COUNTING = {"source", "event", "where", "window", "delay", "cuped", "cap", "numerator", "denominator"}


def posteriors(
    project: Project,
    frame: pl.DataFrame,
    by: list[str],
    lifts: bool = True,
    known: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """`with_posteriors` under each row's own `metric`. `frame` has a row, and its order is not kept.

    `known` is the `memo` of an earlier result. A comparison whose every input is the same is copied from it.
    """
    metrics = frame["metric"].unique()
    settings = {name: project.metrics[name].model_dump_json(exclude=COUNTING) for name in metrics}
    frame = frame.with_columns(settings=pl.col("metric").replace_strict(settings), compared=pl.len().over(by))
    parts = []
    if known is not None:
        found = frame.join(known.with_columns(is_known=True), on=_inputs(by), how="left", nulls_equal=True)
        is_known = found.select(pl.col("is_known").is_not_null().all().over(by)).to_series()
        parts.append(found.filter(is_known).drop("is_known"))
        frame = found.filter(~is_known).select(frame.columns)
    parts += [
        with_posteriors(rows, project.metrics[rows["metric"][0]], by=by, lifts=lifts)
        for rows in frame.partition_by("settings")
    ]
    return pl.concat(parts)


def memo(result: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    return result.select(*_inputs(by), *ADDED)


def _inputs(by: list[str]) -> list[str]:
    return [*by, "variant", "is_control", "settings", "compared", *COUNTS]
