"""A statement's rows, with names and dates in place of the plan's numbers."""

import polars as pl

from abtransforms.counting.plan import Plan


def named(plan: Plan, found: pl.DataFrame) -> pl.DataFrame:
    variants = [
        (plan.experiment_ids[name], index, name, variant)
        for name, experiment in plan.project.experiments.items()
        for index, variant in enumerate(experiment.variant_names)
    ]
    names = pl.DataFrame(
        variants, schema=["experiment_id", "variant_id", "experiment", "variant"], orient="row"
    )
    rows = (
        found.with_columns(
            pl.col("experiment", "variant", "period").cast(pl.Int64),
            pl.col("^(day|entered_on)$").cast(pl.Int32).cast(pl.Date),
        )
        .rename({"experiment": "experiment_id", "variant": "variant_id"})
        .join(names, on=["experiment_id", "variant_id"])
        .drop("experiment_id", "variant_id")
    )
    if "series" not in rows.columns:
        return rows
    metrics = pl.Series([metric for metric, _ in plan.series_ids])
    return rows.with_columns(metric=metrics.gather(rows["series"])).drop("series")
